package rate

import (
	"fmt"
	"slices"
	"strings"

	"ibtop/ibstat"
)

// maxListedKeyCount limits the keys in a warning, so that it fits in about one line.
const maxListedKeyCount = 3

// ResetIndicators holds the counters that a source should read for [Sampler.ReportSince], whichever columns are shown,
// because a decrease of one shows that the others may have been reset too.
var ResetIndicators = ibstat.DataCounters | ibstat.ErrorCounters

// Rows returns the rows of the latest reading. They are valid until the next reading.
func (s *Sampler) Rows() []Row { return s.tracker.sortedRows }

// ReportSince is an alternative to Run. It delivers one row per port, for the time from the port's element of
// storedSamples, which is keyed by port name, to the initial reading. A port without an element is new, and each of
// missingPorts has a row with the event Gone. The rows lack omittedCounters, which only serve to detect a reset.
func (s *Sampler) ReportSince(
	storedSamples map[string]*StoredSample, missingPorts []*ibstat.Port, omittedCounters ibstat.CounterSet,
	sinks ...Sink,
) error {
	now, wallTime := s.Clock.Now(), s.Clock.Wall()
	var steps []*IntervalRow
	var currentSamples []*ibstat.Sample
	var unstoredMetrics []ibstat.Metric
	var resetIndexes []int
	for i, row := range s.tracker.presentRows {
		step, current := &IntervalRow{sample: row.sample, metrics: s.Metrics}, row.sample
		if stored := storedSamples[row.Port().Name]; stored != nil {
			var metrics []ibstat.Metric
			age := max(0, wallTime.Sub(stored.Time))
			if stored.detectReset(row.sample, s.Metrics, age) {
				resetIndexes = append(resetIndexes, i)
			}
			step.sample, current, metrics = stored.buildReadings(row.sample, s.Metrics, omittedCounters)
			step.sample.Timestamp = now - age
			step.update(ibstat.ReadAll, true)
			unstoredMetrics = append(unstoredMetrics, metrics...)
		}
		steps, currentSamples = append(steps, step), append(currentSamples, current)
	}
	s.warnOfUnstoredMetrics(unstoredMetrics)

	s.aggregator = new(aggregator)
	s.aggregator.start(steps)
	for i, current := range currentSamples {
		steps[i].sample = current
		steps[i].update(ibstat.ReadAll, false)
	}
	for _, port := range missingPorts {
		steps = append(steps, newGoneRow(port, s.Metrics))
	}
	s.tick.steps, s.tick.stepsChanged = steps, true
	s.aggregator.add(&s.tick)
	for _, i := range resetIndexes {
		s.aggregator.stepAggregates[i].markPossiblyReset()
	}
	s.sinks = sinks
	return s.deliverRows(wallTime)
}

func (s *Sampler) warnOfUnstoredMetrics(metrics []ibstat.Metric) {
	if s.Warn == nil || len(metrics) == 0 {
		return
	}
	slices.Sort(metrics)
	var keys []string
	for _, m := range slices.Compact(metrics) {
		keys = append(keys, s.Metrics.Info(m).Key)
	}
	if len(keys) > maxListedKeyCount {
		keys = append(keys[:maxListedKeyCount], "...")
	}
	s.Warn(fmt.Errorf("the baseline has no exact total of %s; "+
		"save it with --totals --json, and add columns with -o +KEY", strings.Join(keys, ", ")))
}
