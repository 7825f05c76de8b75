package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"ibtop/ibstat"
	"ibtop/output"
	"ibtop/output/cli/command"
	"ibtop/output/cli/tuning"
	"ibtop/output/table"
	"ibtop/rate"
)

const (
	// defaultInterval is the sampling interval if -r is not given.
	defaultInterval = 5 * time.Second
	// defaultFirstInterval is the default duration of the first interval. It is shorter than defaultInterval, so that
	// the first rows appear quickly.
	defaultFirstInterval = time.Second
)

// A monitor is a sampler that has taken its initial reading, and the sinks that receive its samples.
type monitor struct {
	sampler rate.Sampler
	sinks   []rate.Sink
	// portWarner is nil unless the source omits Ethernet ports.
	portWarner *omittedPortWarner
	// omittedCounters holds the counters that are read only to detect a reset since --baseline.
	omittedCounters ibstat.CounterSet
}

func (m *monitor) close() { _ = m.sampler.Source.Close() }

// run executes the default command.
func (c monitorConfig) run(ctx context.Context, env *command.Env, args []string) error {
	c, err := c.parseArguments(args)
	if err != nil {
		return err
	}
	if c.replay.paths != nil {
		return c.runReplay(ctx, env)
	}
	if c.baselinePath != "" {
		return c.runSinceBaseline(ctx, env)
	}
	schedule := c.newSchedule()
	if schedule.Count != 1 {
		c.tuneForLongRun(schedule)
	}
	outputOptions, err := c.openOutput(env, os.Stdout)
	if err != nil {
		return err
	}
	m, err := c.startMonitor(ctx, env, outputOptions, schedule)
	if err != nil {
		if c.isPrometheus && !command.IsUsageError(err) {
			_ = output.WriteFailedScan(outputOptions.Out) // err takes precedence over a write error
		}
		return err
	}
	defer m.close()
	if c.shouldPrintSummary {
		env.StopOnHangup()
	}
	if schedule.NeedsFinalRead() {
		env.AllowFinalRead()
	}
	if err := m.sampler.Run(ctx, m.sinks...); err != nil {
		return err
	}
	if ctx.Err() == nil && len(m.sampler.Source.DiscoveryErrors()) > 0 {
		return command.ExitFailure
	}
	return nil
}

// newSchedule returns the schedule of reads and rows that the flags specify.
func (c monitorConfig) newSchedule() rate.Schedule {
	schedule := rate.Schedule{
		Interval:      cmp.Or(c.interval, defaultInterval),
		FirstInterval: cmp.Or(c.interval, defaultFirstInterval),
		Count:         c.sampleCount,
		Align:         c.shouldAlign,
		Immediate:     c.view.UseTotals,
		PeakInterval:  c.peakInterval,
		FlushOnStop:   c.view.SkipIdle && !c.isPrometheus,
	}
	if c.isPrometheus {
		schedule.Immediate = true
		schedule.Count = 1
	}
	if c.shouldPrintSummary {
		schedule.OnStop = rate.ReadOnStop
	}
	return schedule
}

// tuneForLongRun reduces the memory and CPU time of a run of several samples. It may re-execute the process.
func (c monitorConfig) tuneForLongRun(schedule rate.Schedule) {
	tuning.ReexecWithFewProcessors(c.ports.UsesMADs())
	if !c.ports.UsesMADs() {
		tuning.RaiseTimerSlack(c.ports.CountDevices(), cmp.Or(schedule.PeakInterval, schedule.Interval))
		tuning.ReleaseStartupPages()
	}
}

// openOutput returns the options for writing rows to the log or, without --log, to defaultStream.
func (c monitorConfig) openOutput(env *command.Env, defaultStream *os.File) (table.Options, error) {
	outputOptions, err := c.newStreamOptions(env, defaultStream)
	if err != nil || c.logPath == "" {
		return outputOptions, err
	}
	return c.openLog(env, outputOptions)
}

// newStreamOptions returns the options for writing rows to stream.
func (c monitorConfig) newStreamOptions(env *command.Env, stream *os.File) (table.Options, error) {
	outputOptions, err := env.NewOutputOptions(stream, c.format)
	if c.isPrometheus {
		outputOptions.Format = table.PrometheusFormat
		outputOptions.UseColor = false
	}
	return outputOptions, err
}

// startMonitor opens the ports and takes the initial reading. It reports usage errors before it opens the ports.
func (c monitorConfig) startMonitor(
	ctx context.Context, env *command.Env, outputOptions table.Options, schedule rate.Schedule,
) (*monitor, error) {
	if schedule.PeakInterval >= schedule.Interval && schedule.Interval != 0 {
		return nil, command.UsageErrorf("--peak must be shorter than the interval of %v", schedule.Interval)
	}
	connector, err := env.NewConnector(c.ports)
	if err != nil {
		return nil, err
	}
	connector.Fabric.ShouldWatchDownSwitchPorts = !schedule.Immediate || schedule.Count != 1
	view := c.newView(outputOptions)
	view.Warn = env.Warn
	if err := addHostMetrics(ctx, connector, view); err != nil {
		return nil, err
	}
	if c.hasProgram {
		for _, key := range view.AddAbsentMetrics() {
			env.Warn("no selected port has " + key + ", so its values are unknown")
		}
	}
	printer, err := view.NewPrinter(outputOptions)
	if err != nil {
		return nil, command.WrapUsageError(err)
	}
	if c.shouldLockMemory {
		if err := lockMemory(); err != nil {
			return nil, err
		}
	}

	sourceOptions := ibstat.Options{
		Metrics:     view.Metrics,
		Request:     printer.Request,
		Interval:    schedule.ReadInterval(),
		MinInterval: schedule.PeakInterval,
	}
	if c.shouldPrintSummary {
		sourceOptions.Request.Add(rate.SummaryRequest)
	}
	m := &monitor{sampler: rate.Sampler{Schedule: schedule, Warn: env.WarnError}}
	if c.baselinePath != "" {
		m.omittedCounters = rate.ResetIndicators &^ ibstat.NewCounterSet(printer.Request.Metrics...)
		// A GUID identifies a renamed or replaced node.
		sourceOptions.Request.Add(ibstat.ReadRequest{Metrics: m.omittedCounters.List(), Identity: true})
	}
	rows, err := startSamplerWithPorts(ctx, env, connector, &m.sampler, sourceOptions)
	if err != nil {
		return nil, err
	}
	if err := printer.VerifyRows(rows); err != nil {
		m.close()
		return nil, err
	}
	if m.portWarner = newOmittedPortWarner(env, m.sampler.Source); m.portWarner != nil {
		m.portWarner.warnIfInactive(rows)
	}
	if c.shouldPrintSummary {
		// The summary sink precedes the printer in m.sinks, so that the summary includes a sample even if writing the
		// rows of that sample fails.
		m.sinks = append(m.sinks, c.registerExitSummary(env))
	}
	m.sinks = append(m.sinks, printer)
	if m.portWarner != nil && (c.hasProgram || c.baselinePath != "") { // only these modes call warnIfIdle
		m.sinks = append(m.sinks, m.portWarner)
	}
	return m, nil
}

// newView returns a copy of c.view with the settings that derive from other flags and from outputOptions.
func (c monitorConfig) newView(outputOptions table.Options) *output.View {
	view := c.view
	view.Metrics = new(ibstat.Table)
	view.HasRemotePorts = c.ports.HasRemotePorts()
	view.UsesMADs = c.ports.UsesMADs()
	view.IsPath = c.ports.Path != nil
	view.Host = c.ports.HostName()
	configureTimestamps(&view, outputOptions, c.interval)
	if c.peakInterval != 0 {
		view.Categories |= output.PeakCategory
	}
	return &view
}

// configureTimestamps sets the precision of view's timestamps and, on a terminal, their default format.
func configureTimestamps(view *output.View, outputOptions table.Options, interval time.Duration) {
	isText := outputOptions.Format == table.TextFormat
	isTerminal := outputOptions.TerminalHeight != nil
	view.UseSubseconds = !isText || interval%time.Second != 0
	if view.TimeFormat == "" && isText && isTerminal {
		view.TimeFormat = output.ClockTime
	}
}

func lockMemory() error {
	// Without MCL_ONFAULT, the address space that the runtime has reserved but not used would become resident too.
	if err := unix.Mlockall(unix.MCL_CURRENT | unix.MCL_FUTURE | unix.MCL_ONFAULT); err != nil {
		return fmt.Errorf("cannot lock memory: %w (-m needs root, CAP_IPC_LOCK or ulimit -l unlimited)", err)
	}
	return nil
}

// registerExitSummary returns a sink whose summary is printed on stderr at exit, even after a signal or an error.
func (c monitorConfig) registerExitSummary(env *command.Env) rate.Sink {
	summary := new(rate.Summary)
	command.CatchSIGPIPE()
	env.AllowFinalRead()
	env.SetExitHook(func() {
		outputOptions := env.NewTextOptions(os.Stderr, c.format.ColorMode)
		_ = output.WriteSummary(outputOptions, c.view.Units, summary) // an error on stderr cannot be reported
	})
	return summary
}
