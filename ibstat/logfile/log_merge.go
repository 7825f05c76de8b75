package logfile

import (
	"container/heap"
	"fmt"
	"slices"
	"time"
)

// sampleSpanPercent is the share of the first row's interval within which the rows of other hosts belong to its sample.
// It is below 100, because the time between two rows of a host jitters around their measured interval.
const sampleSpanPercent = 99

// appendRow appends row to the queue of s.
func (l *Log) appendRow(s *stream, row *Row) {
	f := s.file
	s.rows, s.latestArrivalTime = append(s.rows, row), row.arrivalTime
	f.queuedRowCount++
	f.portCount += len(s.host.ports) - s.portCount
	s.portCount = len(s.host.ports)
	if len(s.rows) > 1 {
		return
	}
	heap.Push(&l.streams, s)
	if !s.hasTimedOut {
		f.awaitedStreamCount--
	}
	s.hasTimedOut = false
	if delay := l.sampleTime.Sub(row.Time); f.input.isLive && delay >= 0 && delay < maxDelayLimit {
		l.maxDelay = min(l.maxDelay+delay+time.Second, maxDelayLimit)
	}
}

// ReadSample returns the selected rows of the sample that starts at the result of [Log.FindNextTime], in the order of
// their times and hosts. There may be none. A sample has one reading of each host within one interval, but no row later
// than limit, unless limit is zero. The slice is valid until the next call, and a row until the next row of its port.
func (l *Log) ReadSample(limit time.Time) []*Row {
	l.sample, l.sampleStreams = l.sample[:0], l.sampleStreams[:0]
	l.sampleNumber++
	start := l.streams[0].rows[0].Time
	if start.After(l.sampleTime) {
		l.sampleTime = start
	}
	for end := start; len(l.streams) > 0; {
		s := l.streams[0]
		row := s.rows[0]
		if row.Time.After(end) || !limit.IsZero() && row.Time.After(limit) || l.isRepeated(s, row) {
			break
		}
		heap.Pop(&l.streams)
		l.sampleStreams = append(l.sampleStreams, s)
		l.dequeueReading(s)
		if len(l.sampleStreams) == 1 {
			end = start.Add(s.getSampleSpan())
		}
	}
	for _, s := range l.sampleStreams {
		if len(s.rows) > 0 {
			heap.Push(&l.streams, s)
		} else {
			s.file.awaitedStreamCount++
		}
	}
	return l.sample
}

// isRepeated reports whether the sample already has another row of the port of row, which is from s.
func (l *Log) isRepeated(s *stream, row *Row) bool {
	return row.Port.sampleNumber == l.sampleNumber && !isDuplicate(s, row)
}

// isDuplicate reports whether the latest row of the port of row, which is from s, is a copy of it. Files overlap if one
// has been copied while it was written. Within one text file, two samples can have the same time in whole seconds.
func isDuplicate(s *stream, row *Row) bool {
	latest := row.Port.latestRow
	return latest != nil && latest.Time.Equal(row.Time) && (row.Port.file != s.file || row.Layout.Format != Text) &&
		slices.Equal(latest.Layout.Columns, row.Layout.Columns) && slices.Equal(latest.Cells, row.Cells)
}

// dequeueReading moves the rows of the first reading in the queue of s to the sample.
func (l *Log) dequeueReading(s *stream) {
	first := s.rows[0]
	readingTime := first.Time
	if readingTime.Before(s.latestTime) && !s.file.hasRewound {
		s.file.hasRewound = true
		l.selection.Warn(fmt.Sprintf("%s:%d: the time is earlier than in the previous row of its host, so rows may be "+
			"out of order or repeated", s.file.input.name, first.lineNumber))
	}
	var estimate time.Duration
	if !first.Layout.HasInterval {
		estimate = s.estimator.estimateInterval(first, s.latestTime, s.findNextTimes())
	}
	s.latestTime, s.latestInterval = readingTime, estimate
	for len(s.rows) > 0 && s.rows[0].Time.Equal(readingTime) && !l.isRepeated(s, s.rows[0]) {
		row := s.rows[0]
		s.rows[0], s.rows = nil, s.rows[1:]
		s.file.queuedRowCount--
		if !row.Layout.HasInterval {
			row.Interval = estimate
		}
		// A port that has missed samples has a longer interval than the run.
		if s.latestInterval == 0 || row.Interval != 0 && row.Interval < s.latestInterval {
			s.latestInterval = row.Interval
		}
		l.deliverRow(s, row)
	}
}

// deliverRow makes row, which is from s, the latest row of its port, and adds it to the sample if it is selected.
func (l *Log) deliverRow(s *stream, row *Row) {
	port := row.Port
	if isDuplicate(s, row) {
		l.duplicateCount++
		row.release()
		return
	}
	if port.latestRow != nil {
		port.latestRow.release()
	}
	port.latestRow, port.file, port.sampleNumber = row, s.file, l.sampleNumber
	if port.updateIdentity(row) {
		port.applySelection(&l.selection)
	}
	if port.isSelected {
		l.sample = append(l.sample, row)
	}
}
