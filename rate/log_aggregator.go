package rate

import (
	"slices"
	"time"

	"ibtop/ibstat"
)

// A logAggregator keeps an [Aggregate] for each port of a log: for the windows of a [Replay], and for the summary.
// Unlike a source's, a log's samples need not have the same ports.
type logAggregator struct {
	options aggregateOptions
	// isDetached is set if the aggregates keep only the ports of their rows; see Aggregate.detach.
	isDetached bool
	// combinedRate, if not nil, adds up each sample for the peak of all ports.
	combinedRate *Sum
	// start and end delimit the time that the aggregates should cover.
	start, end time.Time

	byPortIndex []*Aggregate
	// activeRows holds the aggregates that have had a row since the latest restart, in the order of these rows.
	activeRows []*Aggregate
}

// addSample accumulates rows, whose elements are of type *LoggedRow.
func (g *logAggregator) addSample(rows []Row) {
	for _, row := range rows {
		step, _ := row.(*LoggedRow)
		aggregate := g.findOrCreateAggregate(step)
		if aggregate.history.latestLayout == nil {
			g.activeRows = append(g.activeRows, aggregate)
		}
		aggregate.addLoggedRow(step, g.start)
		if step.row.Time.After(g.end) {
			g.end = step.row.Time
		}
	}
	if g.combinedRate == nil {
		return
	}
	g.combinedRate.Update(rows)
	for m := range g.options.totalPeaks {
		if rate, known := g.combinedRate.Rate(ibstat.Metric(m)); known {
			g.options.totalPeaks[m].includeRate(rate)
		}
	}
}

func (g *logAggregator) findOrCreateAggregate(step *LoggedRow) *Aggregate {
	index := step.row.Port.Index
	g.byPortIndex = growToIndex(g.byPortIndex, index)
	if g.byPortIndex[index] == nil {
		history := &loggedHistory{reducers: map[string]*reducer{}}
		aggregate := &Aggregate{options: &g.options, latestStep: step, history: history}
		if g.isDetached {
			aggregate.detach(step.Port(), step.metrics)
		}
		g.byPortIndex[index] = aggregate
	}
	return g.byPortIndex[index]
}

// finishRows marks the aggregates whose rows end before g.end as partial, and returns those that have had a row in
// natural order. nextTime is the time of the log's next sample, or zero.
func (g *logAggregator) finishRows(nextTime time.Time) []Row {
	for _, aggregate := range g.activeRows {
		aggregate.isTruncated = aggregate.isTruncated || aggregate.history.hasGapBefore(g.end, nextTime)
		aggregate.discardOverlappingCounts()
	}
	return sortAndPairRows(slices.Clone(g.activeRows))
}

// restart clears the aggregates, so that they cover the time from start.
func (g *logAggregator) restart(start time.Time) {
	for _, aggregate := range g.activeRows {
		aggregate.restart()
		aggregate.clearUnloggedCounters()
		aggregate.history.restart()
	}
	g.activeRows, g.start, g.end = g.activeRows[:0], start, start
	clear(g.options.totalPeaks[:])
}

// growToIndex returns slice, extended with nil elements so that it has index.
func growToIndex[T any](slice []*T, index int) []*T {
	return append(slice, make([]*T, max(0, index+1-len(slice)))...)
}
