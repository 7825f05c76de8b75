package rate

import (
	"slices"
	"time"

	"ibtop/ibstat"
	"ibtop/rate/counter"
)

// maxConditionCount bounds the distinct notes of an aggregate, since a log may contain any text.
const maxConditionCount = 64

// jitterDivisor gives the fraction of its interval by which the time of a row may deviate from the schedule.
const jitterDivisor = 100

// A loggedHistory is the additional state of an [Aggregate] of logged rows.
type loggedHistory struct {
	faults    ibstat.Faults
	anomalies Anomalies
	// conditions holds the distinct notes of the rows, other than the increases of counters.
	conditions []string
	reducers   map[string]*reducer // by key

	// latestTime and latestInterval are those of the latest row that had an interval.
	latestTime     time.Time
	latestInterval time.Duration
	// latestLayout is the layout of the latest row since the latest restart, or nil.
	latestLayout *loggedLayout
	spans        []timeSpan
}

// addLoggedRow accumulates step. start is the start of the time that a covers.
func (a *Aggregate) addLoggedRow(step *LoggedRow, start time.Time) {
	h, previousLayout := a.history, a.history.latestLayout
	h.latestLayout = step.layout
	// Two runs with --align and different columns log the same interval. Each counter then counts once.
	isSameInterval := previousLayout != nil && step.layout.HasInterval && step.row.Time.Equal(h.latestTime)
	if !isSameInterval {
		a.addStepEvents(step)
		a.isTruncated = h.advanceTime(step, start) || a.isTruncated
	}
	if previousLayout != nil && previousLayout != step.layout && !isSameInterval {
		a.markUnloggedCounters(previousLayout, step.layout)
	}
	h.addValues(step)
	for _, m := range step.layout.counters {
		if a.canSkipCounter(step, m) || isSameInterval && slices.Contains(previousLayout.counters, m) {
			continue
		}
		delta := step.CounterDelta(m)
		if delta.Status == counter.Absent && a.getAccumulator(m).hasValue {
			delta.Status = counter.Ambiguous
		}
		a.addDelta(step, m, &delta)
	}
	for _, increase := range step.notes.metricIncreases {
		if m := increase.metric; !slices.Contains(step.layout.counters, m) && !isSameInterval {
			delta := step.CounterDelta(m)
			a.addDelta(step, m, &delta)
		}
	}
	for m := range a.peaks {
		if rate, known := step.getCell(step.getMetricCells(ibstat.Metric(m)).peak).Number(); known {
			a.peaks[m].maxRate.includeRate(rate)
		}
	}
}

// markUnloggedCounters marks the counters that only one of two layouts has as partial.
func (a *Aggregate) markUnloggedCounters(layout, otherLayout *loggedLayout) {
	for _, m := range slices.Concat(layout.counters, otherLayout.counters) {
		if !slices.Contains(layout.counters, m) || !slices.Contains(otherLayout.counters, m) {
			a.accumulators = ibstat.Extend(a.accumulators, m+1)
			a.accumulators[m].permanentAnomalies |= Partial
		}
	}
}

// clearUnloggedCounters makes the counters absent that the latest row has no column of. Only notes have given them a
// value, so a later window without such a note lacks no count.
func (a *Aggregate) clearUnloggedCounters() {
	for m := range a.accumulators {
		if !slices.Contains(a.history.latestLayout.counters, ibstat.Metric(m)) {
			a.accumulators[m] = accumulator{}
		}
	}
}

// canSkipCounter reports whether adding counter m of step would not change a. This holds for most error counters: they
// have no rate, and their logged delta is 0 like the previous one.
func (a *Aggregate) canSkipCounter(step *LoggedRow, m ibstat.Metric) bool {
	delta, isKnown := step.getCell(step.layout.cellsByMetric[m].delta).Count()
	if !isKnown || !delta.IsZero() || len(step.notes.Conditions) > 0 || int(m) >= len(a.accumulators) {
		return false
	}
	accumulator := &a.accumulators[m]
	return accumulator.hasCount && accumulator.pendingAnomalies == 0 && !step.Info(m).HasRate()
}

// advanceTime records the time of step, and reports whether a gap after start precedes it.
func (h *loggedHistory) advanceTime(step *LoggedRow, start time.Time) (hasGap bool) {
	interval, end := step.Interval(), step.row.Time
	if interval == 0 {
		return false
	}
	maxGap := interval / 2
	if h.latestTime.After(start) {
		start = h.latestTime
	} else if h.latestTime.IsZero() {
		// Hosts without --align start at different times, but less than an interval apart.
		maxGap = interval - interval/jitterDivisor
	}
	h.latestTime, h.latestInterval = end, interval
	hasGap = end.Sub(start)-interval > maxGap
	h.spans = appendSpan(h.spans, end, interval, hasGap)
	return hasGap
}

// hasGapBefore reports whether a row is missing between the latest one and end. nextTime is the time of the log's next
// sample, or zero. It shows whether the row is missing, or jitter has only delayed it past end.
func (h *loggedHistory) hasGapBefore(end, nextTime time.Time) bool {
	interval, gap := h.latestInterval, end.Sub(h.latestTime)
	isNextLate := nextTime.Sub(h.latestTime) > interval+interval/2
	return interval > 0 && (gap > interval+interval/jitterDivisor || isNextLate && gap > interval/2)
}

// addValues merges the notes and the reduced columns of step.
func (h *loggedHistory) addValues(step *LoggedRow) {
	h.faults |= step.Faults()
	h.anomalies |= step.Anomalies()
	for _, note := range step.notes.Conditions {
		if len(h.conditions) < maxConditionCount && !slices.Contains(h.conditions, note) {
			h.conditions = append(h.conditions, note)
		}
	}
	for _, column := range step.layout.reducedColumns {
		r := h.reducers[column.key]
		if r == nil {
			r = new(reducer)
			h.reducers[column.key] = r
		}
		if value, known := step.getCell(column.cell).Number(); known {
			r.addValue(column.reduction, value, step.weight.seconds)
		}
	}
}

func (h *loggedHistory) restart() {
	h.faults, h.anomalies, h.latestLayout = 0, 0, nil
	h.conditions, h.spans = h.conditions[:0], h.spans[:0]
	for _, r := range h.reducers {
		*r = reducer{}
	}
}

// ListLoggedConditions returns the distinct logged notes of r, other than the increases of counters, if r is an
// [Aggregate] of logged rows.
func ListLoggedConditions(r Row) []string {
	if aggregate, isAggregate := r.(*Aggregate); isAggregate && aggregate.history != nil {
		return aggregate.history.conditions
	}
	return nil
}
