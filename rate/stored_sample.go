package rate

import (
	"time"

	"ibtop/ibstat"
)

// A StoredSample is the state of a port that an earlier run has saved with --totals.
type StoredSample struct {
	Time   time.Time
	Status ibstat.Status
	// FindTotal returns the total of the counter named key, as [Row.Total] has returned it.
	FindTotal func(key string) (total uint64, isKnown bool)
	// IsOtherGeneration is set if the port's adapter has been replaced, or its host has booted, since Time.
	IsOtherGeneration bool
}

// detectReset reports whether any counter has been reset between s and current, which is age later.
func (s *StoredSample) detectReset(current *ibstat.Sample, metrics *ibstat.Table, age time.Duration) bool {
	first, second, _ := s.buildReadings(current, metrics, 0)
	first.Timestamp = second.Timestamp - age
	step := &IntervalRow{sample: first, metrics: metrics}
	step.update(ibstat.ReadAll, true)
	step.sample = second
	step.update(ibstat.ReadAll, false)
	return step.Anomalies().Has(Reset)
}

// buildReadings returns s and current as two consecutive readings of each counter, and the metrics that only current
// has. Both readings lack omittedCounters. The timestamps are not set.
func (s *StoredSample) buildReadings(
	current *ibstat.Sample, metrics *ibstat.Table, omittedCounters ibstat.CounterSet,
) (first, second *ibstat.Sample, unstoredMetrics []ibstat.Metric) {
	first, second = &ibstat.Sample{Port: current.Port, Status: s.Status}, &ibstat.Sample{Port: current.Port}
	second.CopyFrom(current)
	for m := range max(current.Len(), metrics.Len()) {
		info, reading := metrics.Info(m), current.Get(m)
		if info.Type != ibstat.Counter {
			continue
		}
		total, isStored := s.FindTotal(info.Key)
		switch {
		case omittedCounters.Has(m):
			second.Set(m, ibstat.Reading{})
		case !reading.IsKnown() && isStored && current.Faults.IsUnresponsive():
			first.Set(m, ibstat.PlainCounter.NewReading(total)) // makes the row partial
		case !reading.IsKnown():
		case !isStored:
			unstoredMetrics = append(unstoredMetrics, m)
		default:
			// Firmware refreshes are not observable between two runs, and their period is negligible.
			spec := *reading.Spec.Spec()
			spec.RefreshPeriod = 0
			reading.Spec = spec.Register()
			second.Set(m, reading)
			first.Set(m, s.restoreReading(total, reading, len(current.Components(m)) > 0))
		}
	}
	return first, second, unstoredMetrics
}

// restoreReading returns the raw reading that corresponds to total. current is the counter's current reading, and
// isComposite is set if that combines several hardware counters. The result is unknown if no delta can start at total.
func (s *StoredSample) restoreReading(total uint64, current ibstat.Reading, isComposite bool) ibstat.Reading {
	spec := current.Spec.Spec()
	stored := current.Spec.NewReading(total / uint64(spec.Scale))
	stored.Generation = current.Generation
	hasChanged := stored.Value != current.Value
	switch {
	// If only one component was reset, the current value is not a lower bound of the delta.
	case s.IsOtherGeneration, isComposite && current.Value < stored.Value:
		stored.Generation++
	// The state machine needs the individual values of components that wrap or overlap, and the reading that precedes
	// a transient 0.
	case hasChanged && isComposite && (spec.WrapRate > 0 || spec.IsOverlapping),
		hasChanged && total == 0 && spec.HasTransientZeros:
		return ibstat.Reading{}
	}
	return stored
}
