package logfile

import (
	"cmp"
	"time"

	"ibtop/ibstat"
)

// A stream is the queue of the rows that one host has written to one file.
type stream struct {
	host *host
	file *file
	// rows holds the rows that have been read and not delivered, in file order.
	rows []*Row
	// portCount is the stream's share of file.portCount.
	portCount int

	// latestTime and latestInterval are those of the latest delivered row.
	latestTime     time.Time
	latestInterval time.Duration
	// latestArrivalTime is the time at which the latest row was received from a pipe.
	latestArrivalTime time.Time
	// hasTimedOut is set after a wait for the stream's next row has ended without one. Samples then do not wait for it.
	hasTimedOut bool
	estimator   intervalEstimator
}

// findNextTimes returns the first two times in the queue that are later than its first row's, and precede the next
// header. A missing time is zero.
func (s *stream) findNextTimes() (times [2]time.Time) {
	latest, timeCount := s.rows[0].Time, 0
	for _, row := range s.rows {
		if row.Time.After(latest) {
			if row.isAfterHeader {
				break
			}
			latest, times[timeCount] = row.Time, row.Time
			if timeCount++; timeCount == len(times) {
				break
			}
		}
	}
	return times
}

// hasCompleteSample reports whether the queue, which is not empty, is known to have all rows of its first sample. The
// number of a host's ports is unknown until a sample has been delivered.
func (s *stream) hasCompleteSample() bool {
	hasRowOfEachPort := !s.latestTime.IsZero() && len(s.rows) >= len(s.host.ports)
	return hasRowOfEachPort || !s.rows[len(s.rows)-1].Time.Equal(s.rows[0].Time)
}

// getSampleSpan returns sampleSpanPercent of the stream's latest interval.
func (s *stream) getSampleSpan() time.Duration { return s.latestInterval / 100 * sampleSpanPercent }

// A streamHeap implements [heap.Interface] for streams that are not empty. The first has the earliest row.
type streamHeap []*stream

func (h streamHeap) Len() int      { return len(h) }
func (h streamHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }

func (h streamHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if order := a.rows[0].Time.Compare(b.rows[0].Time); order != 0 {
		return order < 0
	}
	return cmp.Or(ibstat.CompareNames(a.host.getName(), b.host.getName()), a.file.index-b.file.index) < 0
}

func (h *streamHeap) Push(element any) {
	s, _ := element.(*stream)
	*h = append(*h, s)
}

func (h *streamHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
