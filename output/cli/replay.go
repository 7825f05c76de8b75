package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/logfile"
	"ibtop/output"
	"ibtop/output/cli/command"
	"ibtop/output/cli/tuning"
	"ibtop/output/table"
	"ibtop/rate"
)

// snapshotWindow is a window that contains any log, so that --prometheus shows the last row of each port.
const snapshotWindow = 200 * 365 * 24 * time.Hour

// errEmptyRange is wrapped in the error for a log that has no row between --since and --until.
var errEmptyRange = errors.New("the log has no rows")

// A replayConfig holds the flags that read a log instead of ports.
type replayConfig struct {
	paths        []string
	since, until timeBound
}

func (c *replayConfig) newFlags() []*command.Flag {
	parsePaths := func(text string) ([]string, error) {
		path, err := command.ParsePath(text)
		return []string{path}, err
	}
	return []*command.Flag{
		command.NewListFlag("f", "file", "LOG", "read a log's rows instead of ports; -r resamples them",
			&c.paths, parsePaths).
			WithDetails("LOG is ibtop's text, JSON or CSV, which may be compressed with gzip, or - for stdin.",
				"Several files, as in -f *.json, are merged by time."),
		command.NewValueFlag("", "since", "TIME", "with -f, only rows after TIME, such as 02:00",
			&c.since, parseTimeBound).
			WithDetails("TIME is RFC 3339, YYYY-MM-DD HH:MM[:SS] or HH:MM[:SS], in local time unless it has a zone.",
				"A clock time is its first occurrence in the log."),
		command.NewValueFlag("", "until", "TIME", "with -f, only rows up to TIME", &c.until, parseTimeBound).
			WithDetails("A clock time is its first occurrence after --since."),
	}
}

// validateReplayFlags returns a usage error if flags conflict with -f, or require it.
func (c monitorConfig) validateReplayFlags() error {
	paths := c.replay.paths
	stdinIndex := slices.Index(paths, logfile.StdinPath)
	switch {
	case paths == nil && c.replay.since.text+c.replay.until.text != "":
		return command.UsageErrorf("--since and --until select rows of a log, so they need -f")
	case paths == nil:
		return nil
	case c.ports.UsesMADs() || c.ports.IsDemo || c.ports.IbsimSocket != "":
		return command.UsageErrorf("-f reads a log instead of ports, " +
			"so it excludes --fabric, --lid, --guid, --gid, --path, --via, --ibsim and --demo")
	case c.hasProgram || c.peakInterval != 0 || c.shouldAlign:
		return command.UsageErrorf("-f excludes a program, --align and --peak; -o +peak_rx_bytes_per_sec shows a peak")
	case stdinIndex >= 0 && slices.Contains(paths[stdinIndex+1:], logfile.StdinPath):
		return command.UsageErrorf("-f - is given twice")
	case c.logPath != "" && slices.ContainsFunc(paths, func(path string) bool { return isSameFile(path, c.logPath) }):
		return command.UsageErrorf("--log would append to a file that -f reads")
	}
	return nil
}

func isSameFile(path, otherPath string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(otherPath)
	return err == nil && otherErr == nil && os.SameFile(info, otherInfo)
}

// runReplay executes the default command with -f.
func (c monitorConfig) runReplay(ctx context.Context, env *command.Env) error {
	tuning.ReexecWithFewProcessors(true)
	outputOptions, err := c.openOutput(env, os.Stdout)
	if err != nil {
		return err
	}
	hasClockRange := c.replay.since.isClockTime && c.replay.until.isClockTime
	log, err := logfile.Open(c.replay.paths, output.ResolveHeading, hasClockRange)
	if err != nil {
		return err
	}
	logStart := log.FirstRow.Time.Add(-cmp.Or(log.FirstRow.Interval, time.Second))
	filter, err := c.replay.resolveFilter(logStart, log.FirstRow.Format)
	if err != nil {
		log.Close()
		return err
	}
	// A log that starts at 02:10 and ends before the next 02:00 has a part of the range from 02:00 to 03:00.
	earlierFilter := resolveTimeFilter(c.replay.since, c.replay.until, logStart.Local().AddDate(0, 0, -1))
	startsInRange := hasClockRange && !earlierFilter.Until.Before(log.FirstRow.Time)
	if !startsInRange {
		log.DiscardCopies()
	}
	err = c.replayLog(ctx, env, outputOptions, log, filter)
	if !errors.Is(err, errEmptyRange) || !startsInRange {
		return err
	}
	if log, err = log.Reopen(); err != nil {
		return fmt.Errorf("%w; the log starts after --since, so give that with a date", err)
	}
	return c.replayLog(ctx, env, outputOptions, log, earlierFilter)
}

// resolveFilter returns the time range that the flags select in a log that starts at logStart, and whose times have
// format.
func (c *replayConfig) resolveFilter(logStart time.Time, format logfile.TimeFormat) (logfile.TimeFilter, error) {
	filter := resolveTimeFilter(c.since, c.until, logStart)
	hasDate := func(bound timeBound) bool { return bound.text != "" && !bound.isClockTime }
	switch {
	case format == logfile.ClockTime && (hasDate(c.since) || hasDate(c.until)):
		return filter, errors.New("the log's times have no date, so give --since and --until as HH:MM[:SS]")
	case !filter.Since.IsZero() && !filter.Until.IsZero() && !filter.Since.Before(filter.Until) && hasDate(c.since):
		return filter, command.UsageErrorf("--until must be later than --since")
	}
	return filter, nil
}

// replayLog prints the rows of log that filter selects, and closes log.
func (c monitorConfig) replayLog(
	ctx context.Context, env *command.Env, outputOptions table.Options, log *logfile.Log, filter logfile.TimeFilter,
) error {
	defer log.Close()
	view := c.view
	view.Metrics = new(ibstat.Table)
	printer, err := view.NewLogPrinter(outputOptions, log, env.Warn)
	if err != nil {
		return command.WrapUsageError(err)
	}
	replay := rate.Replay{
		Log: log, Metrics: view.Metrics, Window: c.interval, TimeFilter: filter, Count: c.sampleCount,
		HasSums: view.IncludeSum || view.GroupKey != "",
	}
	if c.isPrometheus {
		replay.Window = snapshotWindow
	}
	sinks, extraRequest := []rate.Sink{printer}, ibstat.ReadRequest{}
	if c.shouldPrintSummary {
		sinks, extraRequest = []rate.Sink{c.registerExitSummary(env), printer}, rate.SummaryRequest
	}
	portFilter := c.ports.Filter
	portFilter.Ethernet = true // the run that wrote the log has selected its link layers
	log.Start(logfile.Selection{
		SelectKind:        printer.NewKindSelector(extraRequest),
		TimeFilter:        filter,
		Filter:            portFilter,
		ShouldIncludeSums: !replay.HasSums && c.keepsEveryRow(),
		Warn:              env.Warn,
	})
	if err := replay.Run(ctx, sinks...); err != nil {
		return err
	}
	return c.verifyReplay(env, &replay)
}

// keepsEveryRow reports whether no flag selects, ranks or summarizes ports, so that a logged sum still applies.
func (c monitorConfig) keepsEveryRow() bool {
	filter, view := &c.ports.Filter, &c.view
	return len(filter.Include)+len(filter.Exclude)+len(filter.Types) == 0 && view.TopCount+view.BottomCount == 0 &&
		view.SortKey == "" && !c.shouldPrintSummary && !c.isPrometheus
}

// verifyReplay returns an error if replay, which has finished, had no rows. It warns about selectors without a match.
func (c monitorConfig) verifyReplay(env *command.Env, replay *rate.Replay) error {
	ports, logRange := replay.Log.ListPorts(), replay.Log.Range
	selectorErr := c.ports.VerifySelectors(ports)
	switch {
	case replay.DueCount > 0:
		if selectorErr != nil && replay.DueCount != c.sampleCount {
			env.WarnError(selectorErr)
		}
		return nil
	case len(ports) > 0:
		return cmp.Or(selectorErr, errors.New("the options exclude every port of the log"))
	}
	rangeText := ""
	if c.replay.since.text != "" {
		rangeText += " after " + c.replay.since.text
	}
	if c.replay.until.text != "" {
		rangeText += " up to " + c.replay.until.text
	}
	return fmt.Errorf("%w%s; its rows are from %s to %s", errEmptyRange, rangeText, logRange.First, logRange.Last)
}
