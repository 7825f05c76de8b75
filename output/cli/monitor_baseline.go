package cli

import (
	"context"
	"os"
	"time"

	"ibtop/ibstat/fabric"
	"ibtop/output/cli/command"
	"ibtop/rate"
	"ibtop/rate/health"
	"ibtop/rate/health/diff"
)

func (c *monitorConfig) newBaselineFlag() *command.Flag {
	return command.NewValueFlag("", "baseline", "FILE", "one row per port since the --totals snapshot in FILE",
		&c.baselinePath, command.ParsePath).
		WithDetails("The rows are printed immediately, with the same columns as for a program, except the peaks.")
}

// validateBaselineFlags returns a usage error if a flag conflicts with --baseline.
func (c monitorConfig) validateBaselineFlags() error {
	switch {
	case c.baselinePath == "":
	case c.interval != 0 || c.sampleCount > 1 || c.peakInterval != 0 || c.shouldAlign || c.shouldPrintSummary:
		return command.UsageErrorf("--baseline prints one set of rows immediately, " +
			"so it takes no interval, count, --peak, --align or --summary")
	case c.view.UseTotals || c.isPrometheus:
		return command.UsageErrorf("--baseline prints deltas, so it excludes --totals and --prometheus")
	case c.hasProgram || c.replay.paths != nil:
		return command.UsageErrorf("--baseline excludes -f and a program after --")
	case c.ports.Via != fabric.ViaSysfs:
		return command.UsageErrorf("--baseline excludes --via; read local ports from sysfs, or use --fabric")
	}
	return nil
}

// runSinceBaseline prints the rows for the time since the snapshot of --baseline.
func (c monitorConfig) runSinceBaseline(ctx context.Context, env *command.Env) (err error) {
	c.view.IsJob, c.view.OmitsPeaks = true, true
	if c.ports.UsesMADs() { // the baseline and the discovery both need the name map, which may be a pipe
		if c.ports.Fabric.Discovery.NameMap, err = c.ports.ReadNameMap(); err != nil {
			return err
		}
	}
	baseline, err := readBaseline(env, c.ports, c.baselinePath)
	if err != nil {
		return err
	}
	outputOptions, err := c.openOutput(env, os.Stdout)
	if err != nil {
		return err
	}
	m, err := c.startJobMonitor(ctx, env, outputOptions, rate.Schedule{Interval: time.Second, Count: 1})
	if err != nil {
		return err
	}
	defer m.close()

	snapshot := health.Snapshot{Rows: m.sampler.Rows(), Ports: m.sampler.Source.Ports(), Filter: c.ports.Filter}
	storedSamples, missingPorts, err := diff.FindStoredSamples(baseline, newCurrentState(env, c.ports, snapshot))
	if err != nil {
		return err
	}
	defer m.portWarner.warnIfIdle()
	if err := m.sampler.ReportSince(storedSamples, missingPorts, m.omittedCounters, m.sinks...); err != nil {
		return err
	}
	if len(m.sampler.Source.DiscoveryErrors()) > 0 {
		return command.ExitFailure
	}
	return nil
}
