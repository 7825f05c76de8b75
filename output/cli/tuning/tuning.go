// Package tuning configures the Go runtime for ibtop's workloads. GOMAXPROCS and GOGC in the environment
// take precedence.
package tuning

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

// processorsVariable is the environment variable that disables the processor limits. It is not a constant, so that
// a test can replace it at link time and then simulate a large host with GOMAXPROCS=256.
var processorsVariable = "GOMAXPROCS"

// LimitToOneProcessor sets GOMAXPROCS to 1. A sysfs read takes microseconds, which is less than the cost of waking
// a second thread for it.
func LimitToOneProcessor() {
	if os.Getenv(processorsVariable) == "" {
		runtime.GOMAXPROCS(1)
	}
}

// maxProcessorsWithoutReexec is the processor count up to which the startup cost of the Go runtime is too small
// to justify a re-execution.
const maxProcessorsWithoutReexec = 32

// ReexecWithFewProcessors re-executes ibtop with a small GOMAXPROCS if the host has many processors. With
// 256 processors, runtime initialization triggers a garbage collection before main, which permanently costs
// 8 MB and 60 threads. The new process has GOMAXPROCS in its environment, so a command that starts a child
// process must not call this.
func ReexecWithFewProcessors(hasParallelWork bool) {
	if os.Getenv(processorsVariable) != "" || runtime.GOMAXPROCS(0) <= maxProcessorsWithoutReexec {
		return
	}
	setting := "GOMAXPROCS=1"
	if hasParallelWork {
		setting = "GOMAXPROCS=4" // for reply handling, discovery and garbage collection, or for the decoders of a log
	}
	if executable, err := os.Executable(); err == nil {
		// If the environment contains a variable twice, the first occurrence takes effect, so setting is prepended. If
		// Exec fails, the process continues and only uses more memory.
		_ = syscall.Exec(executable, os.Args, append([]string{setting}, os.Environ()...))
	}
}

const (
	// defaultTimerSlack is the kernel's default timer slack; see PR_SET_TIMERSLACK in prctl(2).
	defaultTimerSlack = 50 * time.Microsecond
	// maxTimerSlack is the maximum timer slack, which limits the delay that the slack can add to a sampling tick.
	maxTimerSlack = 500 * time.Microsecond
	// slackPeriodsPerDevice is the number of slack periods that must fit in the interval for each device.
	// Reads that sysmon does not detect as blocked run sequentially, and this value limits their total
	// duration to a fifth of the interval.
	slackPeriodsPerDevice = 250
)

// RaiseTimerSlack makes the runtime's sysmon thread poll less often for blocked system calls. By default it polls
// every 70 µs during a sample, which costs a sixth of the sample's CPU time.
//
// With a larger timer slack, sysmon does not detect that a short read is blocked, so devices with short reads are read
// sequentially. The slack is therefore proportional to interval / deviceCount.
//
// The call interrupts every thread, so no read may be in progress. A child process would inherit the slack.
func RaiseTimerSlack(deviceCount int, interval time.Duration) {
	slack := min(interval/time.Duration(max(1, deviceCount)*slackPeriodsPerDevice), maxTimerSlack)
	if slack > defaultTimerSlack {
		// If prctl fails, a sample only costs more CPU time.
		_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(slack), 0)
	}
}

const (
	// largeFabricPortCount is the port count above which per-port state dominates the heap.
	largeFabricPortCount = 20_000
	// largeFabricGCPercent is the GOGC value for a large fabric. It limits garbage to 10% of the live heap,
	// instead of the default 100%.
	largeFabricGCPercent = 10
)

// TuneGC lowers the garbage collector's target if portCount is large. Per-port state lives until exit and sampling
// allocates little, so the default headroom would be wasted.
func TuneGC(portCount int) {
	if portCount > largeFabricPortCount && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(largeFabricGCPercent)
	}
}
