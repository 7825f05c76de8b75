package rate

import (
	"math"
	"time"

	"ibtop/ibstat"
	"ibtop/rate/counter"
)

// A DeltaRow is the [Row] of one port between two consecutive readings. It also provides the counter deltas that an
// [Aggregate] accumulates.
type DeltaRow interface {
	Row
	CounterDelta(m ibstat.Metric) counter.Delta
}

// An Aggregate is the [Row] of one port over many steps, where a step is the interval between two consecutive readings.
// It includes the count of each step exactly once.
type Aggregate struct {
	options *aggregateOptions
	// latestStep provides the port's status, totals, gauges and texts.
	latestStep Row
	peer       *Aggregate
	history    *loggedHistory // nil unless the steps are logged rows

	interval time.Duration
	events   Events
	// isTruncated is set if the port was absent, or the source had failed, during a part of the aggregated interval.
	isTruncated bool
	maxima      gaugeMaxima

	// The remaining fields are indexed by metric. counts and windows extend only to the highest metric that has had a
	// count or a window.
	accumulators []accumulator
	counts       []uint64
	windows      []counter.Window
	peaks        [ibstat.TxBytes + 1]peakDetector
}

// aggregateOptions holds the settings and the state that all aggregates of one aggregator share.
type aggregateOptions struct {
	// bytesAndErrorsOnly restricts aggregation to the data counters and the counters that [CountsAsNewError] accepts.
	bytesAndErrorsOnly bool
	// peakWindow is the nominal duration over which a peak rate is measured, and minPeakWindow is the minimum duration.
	peakWindow, minPeakWindow time.Duration
	// totalPeaks holds, for RxBytes and TxBytes, the peak of the combined rate of all ports. [Sum.Peak] reports it.
	totalPeaks [ibstat.TxBytes + 1]peak
	// emptyRow is the part that the rows of detached aggregates share. It is nil until one is detached.
	emptyRow *IntervalRow
}

// add accumulates the interval, the events and the counter deltas of step. If mode is partial, it skips the counters
// that were not read.
func (a *Aggregate) add(step DeltaRow, mode ibstat.ReadMode) {
	a.addStepEvents(step)
	for m := range step.MetricCount() {
		a.maxima.add(step, m)
		delta := step.CounterDelta(m)
		isOmitted := mode.IsPartial() && (delta.Status == counter.Missing || delta.Status == counter.Absent)
		if !isOmitted {
			a.addDelta(step, m, &delta)
		}
	}
}

func (a *Aggregate) addStepEvents(step Row) {
	events := step.Events()
	a.interval += step.Interval()
	a.events.merge(events)
	a.isTruncated = a.isTruncated || events.New || events.Gone
}

// addDelta accumulates delta, which is the delta of metric m in step.
func (a *Aggregate) addDelta(step DeltaRow, m ibstat.Metric, delta *counter.Delta) {
	if a.options.bytesAndErrorsOnly && !ibstat.DataCounters.Has(m) && !CountsAsNewError(step, m) {
		return
	}
	a.accumulators = ibstat.Extend(a.accumulators, step.MetricCount())
	a.addCount(m, delta.Count, delta.Retracted)
	info := step.Info(m)
	if !delta.Window.IsEmpty() && info.HasRate() {
		a.windows = ibstat.Extend(a.windows, m+1)
		a.windows[m].Append(delta.Window, a.accumulators[m].isAdjacent)
	}
	if ibstat.DataCounters.Has(m) {
		a.peaks[m].add(delta, a.options.minPeakWindow)
	}
	a.accumulators[m].add(delta, info, step.Faults())
}

// addCount adds count to the accumulated count of metric m, and subtracts retracted. It has no overflow check, because
// deltas at [ibstat.MaxBytesPerSecond] take over a year to overflow 64 bits.
func (a *Aggregate) addCount(m ibstat.Metric, count, retracted uint64) {
	if count == retracted {
		return
	}
	a.counts = ibstat.Extend(a.counts, m+1)
	a.counts[m] += count
	a.counts[m] -= min(a.counts[m], retracted)
}

// markPossiblyReset makes each count of a a lower bound, and each rate unknown. A counter that has not decreased may
// have been reset together with one that has, and have passed its previous total since.
func (a *Aggregate) markPossiblyReset() {
	for m := range a.accumulators {
		if a.accumulators[m].hasCount {
			a.accumulators[m].permanentAnomalies |= Reset | Partial
		}
	}
	clear(a.windows)
}

// restart clears the accumulated values, so that the aggregate's next interval starts at its latest reading.
func (a *Aggregate) restart() {
	a.interval, a.events, a.isTruncated = 0, Events{}, false
	for m := range a.accumulators {
		a.accumulators[m] = accumulator{hasValue: a.accumulators[m].hasValue}
	}
	a.maxima = a.maxima[:0]
	clear(a.counts)
	clear(a.windows)
	for m := range a.peaks {
		a.peaks[m].maxRate = peak{}
	}
}

// detach replaces a.latestStep with a row that holds only the port's identity, so that the aggregate no longer refers
// to the source's sample.
func (a *Aggregate) detach(port *ibstat.Port, metrics *ibstat.Table) {
	if a.options.emptyRow == nil {
		a.options.emptyRow = &IntervalRow{sample: new(ibstat.Sample), metrics: metrics}
	}
	a.latestStep = &identityRow{a.options.emptyRow, port}
}

func (a *Aggregate) getAccumulator(m ibstat.Metric) accumulator { return getOrZero(a.accumulators, m) }

// getOrZero returns the element of slice for metric m, or the zero value if slice ends before it.
func getOrZero[T any](slice []T, m ibstat.Metric) (element T) {
	if int(m) < len(slice) {
		element = slice[m]
	}
	return element
}

// Port implements [Row].
func (a *Aggregate) Port() *ibstat.Port { return a.latestStep.Port() }

// Peer implements [Row].
func (a *Aggregate) Peer() Row {
	if a.peer == nil {
		return nil
	}
	return a.peer
}

func (a *Aggregate) setPeer(peer *Aggregate) { a.peer = peer }

// Status implements [Row].
func (a *Aggregate) Status() ibstat.Status { return a.latestStep.Status() }

// Faults implements [Row].
func (a *Aggregate) Faults() ibstat.Faults {
	if a.history != nil {
		return a.history.faults
	}
	return a.latestStep.Faults()
}

// FaultCause implements [Row].
func (a *Aggregate) FaultCause() error { return a.latestStep.FaultCause() }

// Interval implements [Row].
func (a *Aggregate) Interval() time.Duration { return a.interval }

// Events implements [Row].
func (a *Aggregate) Events() Events { return a.events }

// Anomalies implements [Row].
func (a *Aggregate) Anomalies() (anomalies Anomalies) {
	if a.isTruncated {
		anomalies = Partial
	}
	for m, accumulator := range a.accumulators {
		anomalies |= accumulator.getDeltaAnomalies()
		window := getOrZero(a.windows, ibstat.Metric(m))
		if _, known := window.Rate(); !known && !window.IsEmpty() {
			anomalies |= Late
		} else if _, known := a.Rate(ibstat.Metric(m)); !known {
			anomalies |= accumulator.rateAnomalies
		}
	}
	if a.history != nil { // the logged notes name the causes
		return anomalies&Partial | a.history.anomalies
	}
	return anomalies
}

// MetricCount implements [Row].
func (a *Aggregate) MetricCount() ibstat.Metric {
	return max(a.latestStep.MetricCount(), ibstat.Metric(len(a.accumulators)))
}

// Info implements [Row].
func (a *Aggregate) Info(m ibstat.Metric) *ibstat.MetricInfo { return a.latestStep.Info(m) }

// Coverage implements [Row].
func (a *Aggregate) Coverage(m ibstat.Metric) Coverage {
	switch accumulator := a.getAccumulator(m); {
	case !accumulator.hasValue && accumulator.getDeltaAnomalies() == 0:
		return Absent
	case a.isTruncated || !accumulator.hasCount || accumulator.getDeltaAnomalies() != 0:
		return Incomplete
	}
	return Complete
}

// IsSaturated implements [Row].
func (a *Aggregate) IsSaturated(m ibstat.Metric) bool { return a.latestStep.IsSaturated(m) }

// Total implements [Row].
func (a *Aggregate) Total(m ibstat.Metric) (ibstat.Uint128, bool) { return a.latestStep.Total(m) }

// Delta implements [Row].
func (a *Aggregate) Delta(m ibstat.Metric) (ibstat.Uint128, bool) {
	if !a.getAccumulator(m).hasCount {
		return ibstat.Uint128{}, false
	}
	return ibstat.Uint128{Lo: getOrZero(a.counts, m)}, true
}

// Rate implements [Row]. It is the mean over the time in which the counter was measured.
func (a *Aggregate) Rate(m ibstat.Metric) (float64, bool) {
	window := getOrZero(a.windows, m)
	mean, known := window.Rate()
	minRate, maxRate := a.computeMeanBounds(m)
	return mean, known && minRate <= mean && mean <= maxRate
}

// computeMeanBounds returns the range of mean rates that are consistent with the accumulated count of metric m. The
// range is unbounded unless a delta had no window, in which case the mean omits that delta and may be wrong.
func (a *Aggregate) computeMeanBounds(m ibstat.Metric) (minRate, maxRate float64) {
	// The count may cover up to one second more or less than the row's interval, because firmware refreshes snapshots
	// once a second.
	const slackSeconds = 1
	maxRate = math.Inf(1)
	if !a.getAccumulator(m).hasUntimedDelta {
		return 0, maxRate
	}
	count, seconds := float64(getOrZero(a.counts, m)), max(a.interval, getOrZero(a.windows, m).Elapsed).Seconds()
	if a.Coverage(m) == Complete && seconds > slackSeconds {
		maxRate = count / (seconds - slackSeconds)
	}
	return count / (seconds + slackSeconds), maxRate
}

// Peak implements [Row].
func (a *Aggregate) Peak(m ibstat.Metric) (float64, bool) {
	rate, known := a.peaks[m].maxRate.combineWithMean(a, m, a.options.peakWindow)
	minRate, _ := a.computeMeanBounds(m)
	return rate, known && rate >= minRate
}

// NewErrors implements [Row].
func (a *Aggregate) NewErrors() (ibstat.Uint128, bool) { return sumNewErrors(a) }

// Gauge implements [Row].
func (a *Aggregate) Gauge(m ibstat.Metric) (float64, bool) {
	if a.Info(m).IsIntervalMaximum {
		return a.maxima.get(m)
	}
	return a.latestStep.Gauge(m)
}

// Text implements [Row].
func (a *Aggregate) Text(m ibstat.Metric) string { return a.latestStep.Text(m) }
