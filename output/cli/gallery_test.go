package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ibtop/output/cli/clitest"
)

// The gallery tests run "ibtop check" on each of galleryHosts: once healthy, and once with each of galleryFaults.

// slowUplinkByDesignText identifies the info finding for a PCIe uplink whose maximum rate is below its port's rate.
const slowUplinkByDesignText = "by design"

// madCommandPattern matches the commands that work only on a device that can send MADs.
var madCommandPattern = regexp.MustCompile(`perfquery|sminfo|opensm|--fabric|ibtop links`)

// runIbtopOnScenario runs ibtop with args and a fake clock on the scenario of builder.
// Any stderr other than builder.expectedStderr is a test error.
func runIbtopOnScenario(t *testing.T, builder *hostBuilder, args ...string) (stdout string, exitCode int) {
	t.Helper()
	cmd := exec.Command("ibtop", append(args, "--sysfs", "sys")...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"CLOCK=fake", "SCENARIO=scenario", "GORACE=atexit_sleep_ms=0"}
	requireNoError(t, os.WriteFile(filepath.Join(cmd.Dir, "scenario"), []byte(builder.formatScenario()), 0o644))
	stdout, stderr, exitCode := clitest.CaptureOutput(cmd)
	if stderr != builder.expectedStderr {
		t.Errorf("stderr %q, expected %q", stderr, builder.expectedStderr)
	}
	return stdout, exitCode
}

func TestGalleryHealthyHostsPassCheck(t *testing.T) {
	for _, host := range galleryHosts {
		t.Run(host.name, func(t *testing.T) {
			t.Parallel()
			builder := new(hostBuilder)
			host.addDevices(builder)
			saveBaseline := func(args ...string) (path string) {
				stdout, _ := runIbtopOnScenario(t, builder, args...)
				return writeTempFile(t, stdout)
			}
			failOn := clitest.ExtractMatches(readTextFile(t, ".packaging/slurm/prolog"), `fail_on=(\S+)`, "$1")[0]
			prologFlags := fmt.Sprintf("--expect-ports %d --expect-rate %d --fail-on %s",
				host.portCount, host.rateGbps, failOn)
			for _, args := range [][]string{
				{"check"},
				strings.Fields("check " + prologFlags),
				{"check", "--baseline", saveBaseline("list", "--csv")},
				{"check", "--baseline", saveBaseline("--totals", "-n", "1", "--json")},
			} {
				stdout, exitCode := runIbtopOnScenario(t, builder, args...)
				statusLine, findings, _ := strings.Cut(stdout, "\n")
				hasPortCount := strings.Contains(statusLine, fmt.Sprintf(": %d port", host.portCount))
				expectedInfoCount := strings.Count(findings, "[ports_left_out]") +
					strings.Count(findings, slowUplinkByDesignText)
				if exitCode != 0 || !hasPortCount || strings.Count(findings, "\ninfo ") != expectedInfoCount {
					t.Errorf("%v: exit code %d\n%s", args, exitCode, stdout)
				}
			}
			stdout, exitCode := runIbtopOnScenario(t, builder, "check", "--expect-ports", fmt.Sprint(host.portCount+1))
			if exitCode != 2 || !strings.Contains(stdout, "[too_few_ports]") {
				t.Errorf("more than %d ports were counted: exit code %d\n%s", host.portCount, exitCode, stdout)
			}
		})
	}
}

// The test ignores the findings that the healthy host also has, and no_active_port, which is a consequence of a fault.
func TestGalleryEachFaultCausesExactlyOneFinding(t *testing.T) {
	exitCodeBySeverity := map[string]int{"info": 0, "warning": 1, "critical": 2, "unknown": 3}
	isSlowUplinkByDesign := func(finding clitest.Row) bool {
		return strings.Contains(finding["problem"], slowUplinkByDesignText)
	}
	for _, host := range galleryHosts {
		for _, fault := range slices.Concat(galleryFaults, linkFaults) {
			builder := new(hostBuilder)
			device := host.addDevices(builder)
			if !fault.isApplicable(device) {
				continue
			}
			fault.injectFault(builder, device)
			t.Run(host.name+"/"+fault.name, func(t *testing.T) {
				t.Parallel()
				stdout, exitCode := runIbtopOnScenario(t, builder, "check", "--json",
					"--expect-rate", fmt.Sprint(host.rateGbps), "--ignore", "ports_left_out,no_active_port")
				findings := slices.DeleteFunc(clitest.ParseRows(t, stdout), isSlowUplinkByDesign)
				actual := clitest.ExtractValues(findings, "severity", "code")
				severity, _, _ := strings.Cut(fault.expectedFinding, " ")
				if strings.Join(actual, ", ") != fault.expectedFinding || exitCode != exitCodeBySeverity[severity] {
					t.Errorf("expected %s, actual exit code %d and\n%s", fault.expectedFinding, exitCode, stdout)
				}
				if madCommand := madCommandPattern.FindString(stdout); madCommand != "" && !device.canSendMADs() {
					t.Errorf("the advice suggests %s, but the device cannot send MADs:\n%s", madCommand, stdout)
				}
			})
		}
	}
}
