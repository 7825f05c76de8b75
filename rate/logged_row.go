package rate

import (
	"cmp"
	"math"
	"slices"

	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/logfile"
	"ibtop/rate/counter"
)

// A LoggedRow is the [DeltaRow] of one port in a log. It derives a delta or a rate that is not logged from the other
// one and the interval, and the delta of an error counter from the notes.
type LoggedRow struct {
	row     *logfile.Row
	layout  *loggedLayout
	metrics *ibstat.Table
	peer    *LoggedRow

	// weight is the interval or, if that is unknown, one second, so that such rows count equally in a mean.
	weight struct {
		duration time.Duration
		seconds  float64
	}
	notes  loggedNotes
	status loggedStatus
}

var unknownCell logfile.Cell

// update makes r a view of row, which has layout.
func (r *LoggedRow) update(row *logfile.Row, layout *loggedLayout) {
	r.row, r.layout = row, layout
	r.weight.duration = cmp.Or(row.Interval, time.Second)
	r.weight.seconds = r.weight.duration.Seconds()
	r.notes.parse(row.Notes, r.metrics)
	r.status.update(r)
}

func (r *LoggedRow) getCell(index cellIndex) *logfile.Cell {
	if index == 0 {
		return &unknownCell
	}
	return &r.row.Cells[index-1]
}

func (r *LoggedRow) getMetricCells(m ibstat.Metric) metricCells {
	return getOrZero(r.layout.cellsByMetric, m)
}

// RawRow returns the row as it was logged.
func (r *LoggedRow) RawRow() *logfile.Row { return r.row }

// CounterDelta implements [DeltaRow].
func (r *LoggedRow) CounterDelta(m ibstat.Metric) (delta counter.Delta) {
	count, hasCount := r.Delta(m)
	rate, hasRate := r.Rate(m)
	if hasCount {
		delta.Count = count.Lo
	}
	if hasRate {
		delta.Window = counter.Window{Count: rate * r.weight.seconds, Elapsed: r.weight.duration}
	}
	switch {
	case hasCount && r.isLowerBound(m):
		delta.Status = counter.ReachedMax
	case hasCount:
		delta.Status = counter.Counted
	case hasRate:
		delta.Status = counter.Ambiguous
	case !r.isMissing(m):
		delta.Status = counter.Absent
	case r.notes.faults != 0 && (r.Interval() == 0 || r.getMetricCells(m).delta != 0):
		delta.Status = counter.Missing // the next row spans this one
	default:
		delta.Status = counter.Ambiguous
	}
	return delta
}

// isLowerBound reports whether the notes indicate that the delta of m may be too low. A counter that has a logged rate
// has not been reset.
func (r *LoggedRow) isLowerBound(m ibstat.Metric) bool {
	anomalies := r.notes.anomalies
	return anomalies.Has(Partial) || r.IsSaturated(m) ||
		anomalies.Has(Reset) && !r.getCell(r.getMetricCells(m).rate).IsKnown()
}

// isMissing reports whether the port has counter m, although its delta is unknown. Without a note or a known total, an
// unknown value means that the counter is absent.
func (r *LoggedRow) isMissing(m ibstat.Metric) bool {
	if !slices.Contains(r.layout.counters, m) {
		return false
	}
	return r.notes.faults&^ibstat.NoCounters != 0 || r.notes.anomalies != 0 || r.notes.events.New ||
		r.getCell(r.getMetricCells(m).total).IsKnown()
}

// Port implements [Row].
func (r *LoggedRow) Port() *ibstat.Port { return r.row.Port.Identity }

// Peer implements [Row].
func (r *LoggedRow) Peer() Row {
	if r.peer == nil {
		return nil
	}
	return r.peer
}

func (r *LoggedRow) setPeer(peer *LoggedRow) { r.peer = peer }

// Status implements [Row].
func (r *LoggedRow) Status() ibstat.Status { return r.status.Status }

// Faults implements [Row].
func (r *LoggedRow) Faults() ibstat.Faults { return r.notes.faults }

// FaultCause implements [Row].
func (r *LoggedRow) FaultCause() error { return nil }

// Interval implements [Row].
func (r *LoggedRow) Interval() time.Duration { return r.row.Interval }

// Events implements [Row].
func (r *LoggedRow) Events() Events { return r.notes.events }

// Anomalies implements [Row].
func (r *LoggedRow) Anomalies() Anomalies { return r.notes.anomalies }

// MetricCount implements [Row].
func (r *LoggedRow) MetricCount() ibstat.Metric {
	return max(ibstat.Metric(len(r.layout.cellsByMetric)), r.notes.metricCount)
}

// Info implements [Row].
func (r *LoggedRow) Info(m ibstat.Metric) *ibstat.MetricInfo { return r.metrics.Info(m) }

// Coverage implements [Row].
func (r *LoggedRow) Coverage(m ibstat.Metric) Coverage {
	_, hasDelta := r.Delta(m)
	switch {
	case hasDelta && !r.isLowerBound(m):
		return Complete
	case hasDelta || r.getCell(r.getMetricCells(m).rate).IsKnown() || r.isMissing(m):
		return Incomplete
	}
	return Absent
}

// IsSaturated implements [Row].
func (r *LoggedRow) IsSaturated(m ibstat.Metric) bool {
	return slices.Contains(r.notes.saturatedMetrics, m)
}

// Total implements [Row].
func (r *LoggedRow) Total(m ibstat.Metric) (ibstat.Uint128, bool) {
	return r.getCell(r.getMetricCells(m).total).Count()
}

// Delta implements [Row].
func (r *LoggedRow) Delta(m ibstat.Metric) (ibstat.Uint128, bool) {
	cells := r.getMetricCells(m)
	if cells.delta != 0 {
		return r.getCell(cells.delta).Count()
	}
	if rate, known := r.getCell(cells.rate).Number(); known {
		count := rate*r.weight.seconds + 0.5 // the conversion truncates
		return ibstat.Uint128{Lo: uint64(int64(count))}, r.Interval() > 0 && 0 <= count && count < math.MaxInt64
	}
	if count, isNoted := r.notes.findIncrease(m); isNoted {
		return ibstat.Uint128{Lo: count}, true
	}
	if r.layout.newErrors != 0 && m == r.layout.unattributedErrorsMetric {
		return r.countUnattributedErrors()
	}
	// An error counter that has increased has a note.
	isMeasured := (r.Interval() > 0 || !r.layout.HasInterval) && !r.notes.events.New && !r.IsSaturated(m)
	return ibstat.Uint128{}, r.getCell(cells.total).IsKnown() && isMeasured && r.Info(m).IsError()
}

// countUnattributedErrors returns the delta of the metric unattributedErrors.
func (r *LoggedRow) countUnattributedErrors() (ibstat.Uint128, bool) {
	errorCount, known := r.getCell(r.layout.newErrors).Count()
	if errorCount.IsZero() {
		return errorCount, known
	}
	for m := range r.MetricCount() {
		if m != r.layout.unattributedErrorsMetric && CountsAsNewError(r, m) {
			delta, _ := getNewErrorDelta(r, m)
			errorCount.Lo -= min(errorCount.Lo, delta.Lo)
		}
	}
	return errorCount, true
}

// Rate implements [Row].
func (r *LoggedRow) Rate(m ibstat.Metric) (float64, bool) {
	if index := r.getMetricCells(m).rate; index != 0 {
		return r.getCell(index).Number()
	}
	delta, known := r.Delta(m)
	if known && delta.IsZero() {
		return 0, true
	}
	isTimed := r.Interval() > 0 && !r.notes.anomalies.Has(Late|Stale|Reset)
	return delta.Float() / r.weight.seconds, known && isTimed
}

// Peak implements [Row]. It is the logged peak, or else the rate.
func (r *LoggedRow) Peak(m ibstat.Metric) (float64, bool) {
	if index := r.getMetricCells(m).peak; index != 0 {
		return r.getCell(index).Number()
	}
	return r.Rate(m)
}

// NewErrors implements [Row].
func (r *LoggedRow) NewErrors() (ibstat.Uint128, bool) {
	if r.layout.newErrors != 0 {
		return r.getCell(r.layout.newErrors).Count()
	}
	return sumNewErrors(r)
}

// Gauge implements [Row].
func (r *LoggedRow) Gauge(m ibstat.Metric) (float64, bool) {
	return r.getCell(r.getMetricCells(m).total).Number()
}

// Text implements [Row].
func (r *LoggedRow) Text(m ibstat.Metric) string { return r.getCell(r.getMetricCells(m).total).Text() }

// FindLoggedCell returns the value of the column with key in r, a [LoggedRow] or an [Aggregate] of such rows. For an
// aggregate, it is meaningless if the column is a form of a counter. isLogged is false for any other row, and if the
// log has no such column.
func FindLoggedCell(r Row, key string) (cell logfile.Cell, isLogged bool) {
	switch r := r.(type) {
	case *LoggedRow:
		index := r.layout.cellsByKey[key]
		return *r.getCell(index), index != 0
	case *Aggregate:
		if r.history != nil && r.history.reducers[key] != nil {
			return r.history.reducers[key].getResult(), true
		}
		return FindLoggedCell(r.latestStep, key)
	}
	return logfile.Cell{}, false
}
