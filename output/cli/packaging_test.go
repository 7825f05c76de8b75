package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ibtop/output/cli/clitest"
)

// runPackagedScript runs the script name in .packaging with args, and config as the content of /etc/default/ibtop.
// The stubs of systemctl, scontrol and logger print their name and arguments on stderr, and logger also its input.
func runPackagedScript(t *testing.T, name, config string, args ...string) (stdout, stderr string, exitCode int) {
	t.Helper()
	stubDir := t.TempDir()
	for program, script := range map[string]string{
		"systemctl": `echo systemctl "$@" >&2`,
		"scontrol":  `echo scontrol "$@" >&2`,
		"logger":    `echo logger "$@" >&2; cat >&2`,
	} {
		requireNoError(t, os.WriteFile(filepath.Join(stubDir, program), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(".packaging", name), args...)
	cmd.Env = []string{
		"PATH=" + stubDir + ":" + os.Getenv("PATH"), "IBTOP_CONFIG=" + writeTempFile(t, config),
		"SLURMD_NODENAME=gpu01", "SLURM_JOB_ID=4711", "GORACE=atexit_sleep_ms=0",
	}
	return clitest.CaptureOutput(cmd)
}

func assertMatches(t *testing.T, actual, expectedPattern string) {
	t.Helper()
	if !regexp.MustCompile(expectedPattern).MatchString(actual) {
		t.Errorf("expected a match of %s in\n%s", expectedPattern, actual)
	}
}

// The units are verified in a root directory that contains systemd's own units and the result of make install.
func TestPackagedUnitsAreValidAndDisabled(t *testing.T) {
	clitest.RequirePrograms(t, "systemd-analyze", "systemctl", "make")
	ibtopPath, err := exec.LookPath("ibtop")
	requireNoError(t, err)
	moduleDir, err := os.Getwd()
	requireNoError(t, err)
	runScript := newDemoShell(t, t.TempDir())
	// systemd-analyze prints a warning, but exits with 0, for an unknown directive.
	actual := runScript(`set -e
		make -s -C ` + moduleDir + ` -o ` + ibtopPath + ` install BINARY=` + ibtopPath + ` DESTDIR="$PWD"
		mkdir -p usr/lib/systemd etc && cp -a /lib/systemd/system usr/lib/systemd
		units=$(ls usr/local/lib/systemd/system)
		systemd-analyze verify --root "$PWD" --man=no $units
		for unit in $units; do echo $unit $(systemctl --root "$PWD" is-enabled $unit); done | LC_ALL=C sort`)
	const expected = "ibtop-snapshot.service static\nibtop-snapshot.timer disabled\nibtop.service disabled\n"
	if actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

// createSlurmNode returns the sysfs root of a host with one NDR adapter, whose PCIe link is x16 by design and runs at
// pcieWidth lanes, and the settings that make the Slurm scripts read that host.
func createSlurmNode(t *testing.T, pcieWidth string) (sysfsRoot, config string) {
	t.Helper()
	sysfsRoot = createScenarioTree(t, `port mlx5_0:1
		link mlx5_0/device ../../../devices/pci0000:00/0000:18:00.0
		mlx5_0/node_guid 0200:0000:0000:0001
		mlx5_0/device/max_link_speed 32.0 GT/s PCIe
		mlx5_0/device/current_link_speed 32.0 GT/s PCIe
		mlx5_0/device/max_link_width 16
		mlx5_0/device/current_link_width `+pcieWidth)
	return sysfsRoot, formatSlurmConfig(sysfsRoot)
}

// formatSlurmConfig returns the settings that make the Slurm scripts read the host at sysfsRoot.
func formatSlurmConfig(sysfsRoot string) string {
	return "export IBTOP_SYSFS=" + sysfsRoot + "\nIBTOP_BASELINE_DIR=" + sysfsRoot + "/baselines\n"
}

func TestPackagedPrologDrainsFaultyNode(t *testing.T) {
	for _, test := range []struct{ name, pcieWidth, options, expectedReason string }{
		{"half PCIe width", "8", "", "WARNING: .*PCIe"},
		{"missing port", "16", "--expect-ports 2", "CRITICAL: "},
		{"invalid option", "16", "--expect-ports", "(UNKNOWN|check did not run)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, config := createSlurmNode(t, test.pcieWidth)
			config += "IBTOP_PROLOG_OPTIONS='" + test.options + "'"
			_, stderr, exitCode := runPackagedScript(t, "slurm/prolog", config)
			assertMatches(t, stderr, `scontrol update NodeName=gpu01 State=DRAIN Reason=ibtop `+test.expectedReason)
			if exitCode != 1 {
				t.Errorf("exit code %d, expected 1", exitCode)
			}
		})
	}
}

// Each host has a second, healthy adapter, so the fault does not cause no_active_port.
func TestPackagedPrologDrainsNodeWithFailedLink(t *testing.T) {
	for _, test := range []struct {
		name, physState, linkDownCount string
		expectedExitCode               int
	}{
		{"unused port", "2: Polling", "0", 0},
		{"disabled port", "3: Disabled", "1", 0},
		{"failed link", "2: Polling", "1", 1},
		{"link that cannot train", "4: PortConfigurationTraining", "1", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			sysfsRoot := createScenarioTree(t, `port mlx5_0:1
				port mlx5_1:1
				mlx5_1/ports/1/state 1: DOWN
				mlx5_1/ports/1/phys_state `+test.physState+`
				mlx5_1/ports/1/counters/link_downed `+test.linkDownCount)
			stdout, _, exitCode := runPackagedScript(t, "slurm/prolog", formatSlurmConfig(sysfsRoot))
			if exitCode != test.expectedExitCode {
				t.Errorf("exit code %d, expected %d\n%s", exitCode, test.expectedExitCode, stdout)
			}
		})
	}
}

func TestPackageRemovalDisablesUnitsButUpgradeDoesNot(t *testing.T) {
	const disableCommand = "systemctl disable --now ibtop.service ibtop-snapshot.timer\n"
	for action, expected := range map[string]string{
		"remove": disableCommand, "0": disableCommand, "upgrade": "", "1": "",
	} {
		_, actual, exitCode := runPackagedScript(t, "scripts/preremove", "", action)
		if actual != expected || exitCode != 0 {
			t.Errorf("preremove %s: exit code %d, stderr %q, expected 0 and %q", action, exitCode, actual, expected)
		}
	}
}

func TestPackagedEpilogPrintsTrafficSinceProlog(t *testing.T) {
	sysfsRoot, config := createSlurmNode(t, "16")
	setCounter := func(name, value string) {
		path := filepath.Join(sysfsRoot, "class/infiniband/mlx5_0/ports/1/counters", name)
		requireNoError(t, os.WriteFile(path, []byte(value+"\n"), 0o644))
	}
	setCounter("port_rcv_data", "1000000") // the file counts words of 4 bytes
	if stdout, stderr, exitCode := runPackagedScript(t, "slurm/prolog", config); stdout+stderr != "" || exitCode != 0 {
		t.Fatalf("prolog: exit code %d, output %q", exitCode, stdout+stderr)
	}
	setCounter("port_rcv_data", "4000000")
	setCounter("symbol_error", "7")

	stdout, stderr, exitCode := runPackagedScript(t, "slurm/epilog", config)
	assertMatches(t, stdout, `mlx5_0:1 +[\d.]+ +12\.0 +0\.0 .* symbol_error\+7\n`)
	if expected := "logger -t ibtop-job-4711\n" + stdout; stderr != expected || exitCode != 0 {
		t.Errorf("epilog: exit code %d, stderr %q, expected 0 and %q", exitCode, stderr, expected)
	}
	// The first epilog has removed the baseline.
	if stdout, stderr, exitCode := runPackagedScript(t, "slurm/epilog", config); stdout+stderr != "" || exitCode != 0 {
		t.Errorf("epilog without a baseline: exit code %d, output %q", exitCode, stdout+stderr)
	}
}

func TestPackagedSettingsAreAllUsedAndDocumented(t *testing.T) {
	var scripts strings.Builder
	for _, name := range []string{
		"systemd/ibtop.service", "prometheus/ibtop-snapshot", "slurm/prolog", "slurm/epilog",
	} {
		scripts.WriteString(readTextFile(t, filepath.Join(".packaging", name)))
	}
	settings := readTextFile(t, ".packaging/ibtop.default")
	for _, name := range clitest.ExtractMatches(settings, `#(IBTOP_\w+)=`, "$1") {
		assertMatches(t, scripts.String(), `\$\{?`+name+`\b`)
	}
	for _, name := range clitest.ExtractMatches(scripts.String(), `\$\{?(IBTOP_\w+)`, "$1") {
		if name != "IBTOP_CONFIG" {
			assertMatches(t, settings, "#"+name+"=")
		}
	}
}
