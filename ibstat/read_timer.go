package ibstat

import (
	"math"
	"time"
)

// MaxReadAttempts is the number of times that a source reads a port for one sample if every read is delayed.
const MaxReadAttempts = 3

// slowReadsToAdapt is the number of consecutive reads with a similar, high latency after which the latency is
// attributed to a slow device instead of a transient delay.
const slowReadsToAdapt = 3

// A ReadTimer derives the [Timing] of a port's readings from the latency of its reads. The typical latency
// is a constant offset; only the excess over it is uncertainty. The zero value is ready to use.
type ReadTimer struct {
	latency microseconds // of the latest read
	typical microseconds
	// committed is the value of typical in the latest sample that did not change it, or in the first sample.
	committed microseconds
	// hasTypicalChanged is set if typical has changed since the last call of Commit.
	hasTypicalChanged bool
	hasRead           bool
	hasCommitted      bool
	slowReadCount     uint8
}

// microseconds is a duration of up to 35 minutes in 4 bytes, since a fabric has a ReadTimer for each port.
type microseconds int32

func toMicroseconds(d time.Duration) microseconds {
	return microseconds(min(d.Microseconds(), math.MaxInt32))
}

func (m microseconds) toDuration() time.Duration { return time.Duration(m) * time.Microsecond }

// Latency returns the duration of the latest read.
func (t *ReadTimer) Latency() time.Duration { return t.latency.toDuration() }

// Commit records that the latest read has become a sample. A read that is retried or discarded is not committed.
func (t *ReadTimer) Commit() {
	if !t.hasTypicalChanged || !t.hasCommitted {
		t.committed = t.typical
	}
	t.hasCommitted, t.hasTypicalChanged = t.hasRead, false
}

// Record returns the timing of a read that lasted from start to end. isPrecise reports whether the uncertainty is small
// enough to compute a rate over interval. If it is false, the source should repeat the read.
func (t *ReadTimer) Record(start, end, interval time.Duration) (timing Timing, isPrecise bool) {
	isFirstRead := !t.hasRead
	t.hasRead = true
	latency, tolerance := toMicroseconds(end-start), toMicroseconds(MaxTimingError(interval))
	previousTypical := t.typical
	t.updateTypical(latency, tolerance, isFirstRead)
	t.hasTypicalChanged = t.hasTypicalChanged || t.typical != previousTypical
	t.latency = latency

	excess := latency - t.typical
	timing = Timing{Timestamp: start + (end-start)/2, Uncertainty: excess.toDuration() / 2}
	if t.hasCommitted && t.hasTypicalChanged {
		// A change of the typical latency shifts the timestamp, and does not cancel in the rate. The changes of
		// consecutive samples add up, because the window of a peak can span them.
		timing.Uncertainty += (t.typical - t.committed).toDuration().Abs() / 2
	}
	if isFirstRead {
		return timing, latency <= tolerance
	}
	return timing, excess <= tolerance
}

// updateTypical updates the typical latency with the latency of a read. A lower latency applies immediately, and a
// higher latency only after slowReadsToAdapt similar reads.
func (t *ReadTimer) updateTypical(latency, tolerance microseconds, isFirstRead bool) {
	isSimilar := max(latency, t.latency)-min(latency, t.latency) <= max(tolerance, latency/10)
	switch {
	case isFirstRead || latency < t.typical:
		t.typical, t.slowReadCount = latency, 0
	case latency-t.typical <= tolerance || !isSimilar:
		t.slowReadCount = 0
	case t.slowReadCount+1 < slowReadsToAdapt:
		t.slowReadCount++
	default:
		t.typical, t.slowReadCount = min(latency, t.latency), 0
	}
}
