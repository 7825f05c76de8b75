package output_test

import (
	"io"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"ibtop/output"
	"ibtop/output/table"
	"ibtop/rate"
)

// allOptionCategories is the set of categories that --all selects.
const allOptionCategories = output.IOCategory | output.ErrorCategory | output.LinkCategory | output.CongestionCategory

// errorNotePattern matches a note such as symbol_error+3.
var errorNotePattern = regexp.MustCompile(`\w+\+\d+`)

func newTerminalOptions(width int, warn func(string)) table.Options {
	return table.Options{TerminalHeight: func() int { return 24 }, TerminalWidth: width, Warn: warn}
}

// splitFirstLine returns the fields of the first line of text.
func splitFirstLine(text string) []string {
	firstLine, _, _ := strings.Cut(text, "\n")
	return strings.Fields(firstLine)
}

func TestViewSelectsColumns(t *testing.T) {
	for _, test := range []struct {
		view     output.View
		expected string // the headings, or the error message
	}{
		{
			output.View{Keys: []string{"port", "state", "state", "PORT"}},
			"TIME PORT STATE NOTES",
		},
		{
			output.View{Keys: []string{"+lid", "notes", "fw_ver"}},
			"TIME PORT STATE Gb/s RX_MB/s TX_MB/s UTIL% RX_PKT/s TX_PKT/s ERRS LID FIRMWARE NOTES",
		},
		{
			output.View{Categories: output.PeakCategory, Keys: []string{"state"}},
			"TIME PORT STATE PEAK_RX_MB/s PEAK_TX_MB/s NOTES",
		},
		{
			output.View{IsJob: true},
			"TIME PORT SECONDS +RX_MB +TX_MB RX_MB/s TX_MB/s PEAK_RX_MB/s PEAK_TX_MB/s ERRS NOTES",
		},
		{
			output.View{Categories: output.PFCCategory},
			"TIME PORT RX_PAUSE% TX_PAUSE% RX_PAUSE/s TX_PAUSE/s RX_DISCARD/s TX_DISCARD/s NOTES",
		},
		{
			output.View{Categories: output.PhyCategory, UseDeltas: true},
			"TIME PORT FEC_FIXED/s +FEC_LOST +CRC TEMP_C RAW_BER NOTES",
		},
		{
			output.View{IsPath: true, HasRemotePorts: true, Keys: []string{"state"}},
			"TIME PORT HOP STATE PEER NOTES",
		},
		{
			output.View{Keys: []string{"peak_rx_bytes_per_sec"}},
			"peak_rx_bytes_per_sec requires --peak, which sets the read interval",
		},
		{
			output.View{Keys: []string{"simbol_error"}},
			`unknown column "simbol_error" (did you mean symbol_error?)`,
		},
	} {
		text := newFixture(t).printSample(test.view, table.Options{})
		if actual := strings.Join(splitFirstLine(text), " "); actual != test.expected {
			t.Errorf("actual   %s\nexpected %s", actual, test.expected)
		}
	}
}

func TestEveryKeyIsPrintableAndSortableInEveryFormat(t *testing.T) {
	for _, column := range new(output.View).Columns() {
		for format := table.TextFormat; format <= table.PrometheusFormat; format++ {
			isPrometheus := format == table.PrometheusFormat
			view := output.View{
				Categories: output.PeakCategory,
				Keys:       []string{column.Key, column.Key},
				SortKey:    column.Key,
				IncludeSum: !isPrometheus,
			}
			actual := newFixture(t).printSample(view, table.Options{Format: format})
			isRejected := column.Key == "notes" || isPrometheus && strings.Contains(actual, "measured over an interval")
			if !strings.Contains(actual, "mlx5_7:1") && !isRejected {
				t.Errorf("%s, format %d: %s", column.Key, format, actual)
			}
		}
	}
}

func TestViewFitsTerminalWidth(t *testing.T) {
	for _, view := range []output.View{
		{},
		{UseTotals: true},
		{IsJob: true},
		{HasRemotePorts: true},
		{Categories: output.PeakCategory},
		{Categories: allOptionCategories},
		{Categories: allOptionCategories, UseDeltas: true},
		{Categories: output.IOCategory},
		{Categories: output.ErrorCategory},
		{Categories: output.LinkCategory},
		{Categories: output.CongestionCategory},
		{Categories: output.PFCCategory},
	} {
		view.TimeFormat = output.ClockTime
		pipeText := newFixture(t).printSample(view, table.Options{})
		expectedNotes := errorNotePattern.FindAllString(pipeText, -1)
		for _, width := range []int{80, 120} {
			warningCount := 0
			text := newFixture(t).printSample(view, newTerminalOptions(width, func(string) { warningCount++ }))
			lines := strings.Split(text, "\n")
			omittedCount := len(splitFirstLine(pipeText)) - len(splitFirstLine(text))
			isTooWide := slices.ContainsFunc(lines, func(line string) bool { return len(line) > width })
			isPeakMissing := view.Categories == output.PeakCategory && !strings.Contains(lines[0], "PEAK_TX")
			if isTooWide || isPeakMissing || warningCount != min(omittedCount, 1) {
				t.Errorf("%+v at width %d, with %d warnings:\n%s", view, width, warningCount, text)
			}
			if actualNotes := errorNotePattern.FindAllString(text, -1); !slices.Equal(actualNotes, expectedNotes) {
				t.Errorf("%+v at width %d: notes %q, expected %q", view, width, actualNotes, expectedNotes)
			}
		}
	}
}

func TestRequestedColumnIsNotDropped(t *testing.T) {
	view := output.View{
		Categories: output.IOCategory,
		Keys:       []string{"tx_multicast_per_sec"},
		TimeFormat: output.ClockTime,
	}
	expected := regexp.MustCompile(`\ATIME +PORT +RX_MB/s +TX_MB/s +TX_MCAST/s +NOTES\n`)
	if actual := newFixture(t).printSample(view, newTerminalOptions(40, nil)); !expected.MatchString(actual) {
		t.Errorf("expected a match of %s in\n%s", expected, actual)
	}
}

func TestSampleDoesNotAllocate(t *testing.T) {
	raceSetting := debug.BuildSetting{Key: "-race", Value: "true"}
	if buildInfo, ok := debug.ReadBuildInfo(); ok && slices.Contains(buildInfo.Settings, raceSetting) {
		t.Skip("with the race detector, sync.Pool drops items at random, so the allocations at startup vary")
	}
	portView := output.View{
		Categories: allOptionCategories | output.PeakCategory,
		Keys:       []string{"gid", "capabilities", "node_guid", "new_errors"},
		IncludeSum: true,
		SkipIdle:   true,
	}
	groupView := portView
	portView.TopCount = 8
	groupView.GroupKey, groupView.BottomCount = rate.ByHost, 1
	for _, view := range []output.View{portView, groupView} {
		assertSampleDoesNotAllocate(t, view)
	}
}

func assertSampleDoesNotAllocate(t *testing.T, view output.View) {
	t.Helper()
	const (
		shortRunSampleCount = 3
		longRunSampleCount  = 40 // ends before the demo host's first link flap, at 42 s
		maxExtraAllocations = 20 // the runtime's allocations vary between runs
	)
	for format := table.TextFormat; format <= table.CSVFormat; format++ {
		opts := table.Options{Out: io.Discard, Format: format, UseColor: format == table.TextFormat}
		for _, peakInterval := range []time.Duration{0, 250 * time.Millisecond} {
			countAllocations := func(sampleCount int) float64 {
				return testing.AllocsPerRun(3, func() {
					sampler := rate.Sampler{Count: sampleCount, PeakInterval: peakInterval}
					if err := newFixture(t).runSampler(view, opts, sampler, new(rate.Summary)); err != nil {
						t.Fatal(err)
					}
				})
			}
			shortRunAllocations := countAllocations(shortRunSampleCount)
			extraAllocations := countAllocations(longRunSampleCount) - shortRunAllocations
			if extraAllocations > maxExtraAllocations {
				t.Errorf("format %d, peak interval %v: %v allocations in %d samples",
					format, peakInterval, extraAllocations, longRunSampleCount-shortRunSampleCount)
			}
		}
	}
}
