package child

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// groupSignalWindow is the maximum time between the delivery of one signal to ibtop and to the rest of its group.
// systemd signals the processes of a cgroup one by one, and timeout(1) signals its child before its group. Forwarding
// is delayed by this time.
const groupSignalWindow = 20 * time.Millisecond

// A forwarder sends each signal of ibtop to the program, unless the program has received it too. Many programs skip
// their cleanup or their checkpoint if they receive a signal twice.
type forwarder struct {
	program  *os.Process
	observer *observer
	// stopSignal is the stop signal that ibtop has received since the latest SIGCONT, or 0.
	stopSignal syscall.Signal
	// jobControlTime is the latest time at which a stop signal or SIGCONT was forwarded, and hasForwardedStop is set
	// if that was a stop signal.
	jobControlTime   time.Time
	hasForwardedStop bool
}

// forwardSignal sends sig to the program, if necessary.
func (f *forwarder) forwardSignal(sig receivedSignal) {
	if sig.isCausedByIbtop() {
		return
	}
	if sig.isStop() {
		f.stopSignal = sig.number
	} else if sig.number == syscall.SIGCONT {
		f.stopSignal = 0
	}
	// Stop signals and SIGCONT cancel each other, so sig must be repeated if an earlier signal of the opposite kind was
	// forwarded after it.
	isOverridden := sig.isJobControl() && sig.isStop() != f.hasForwardedStop && f.jobControlTime.After(sig.receiveTime)
	if f.hasProgramReceived(sig) && !isOverridden {
		return
	}
	_ = f.program.Signal(sig.number) // Signal fails if the program has just terminated, which is harmless
	if sig.isJobControl() {
		f.jobControlTime, f.hasForwardedStop = time.Now(), sig.isStop()
	}
}

// hasProgramReceived reports whether sig was sent to a group that includes the program.
func (f *forwarder) hasProgramReceived(sig receivedSignal) bool {
	time.Sleep(time.Until(sig.receiveTime.Add(groupSignalWindow)))
	isGroupSignal := f.observer.hasReceivedSince(sig.signalID, sig.receiveTime.Add(-groupSignalWindow))
	programGroupID, _ := unix.Getpgid(f.program.Pid)
	return isGroupSignal && programGroupID == unix.Getpgrp()
}

// propagateStop stops ibtop if a stop signal has stopped the program, so that ibtop's parent sees a stopped job.
// ibtop does not stop without a stop signal of its own, because it would not receive the program's SIGCONT either.
func (f *forwarder) propagateStop() {
	if f.stopSignal != 0 && isStopped(f.program.Pid) {
		raiseWithDefaultAction(f.stopSignal)
		f.stopSignal = 0
	}
}
