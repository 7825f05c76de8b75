package rate

import "ibtop/ibstat"

// CountLinkDrops returns the highest delta among the counters of r that count link drops, and the first metric that has
// it. source is valid only if dropCount is not 0.
func CountLinkDrops(r Row) (dropCount uint64, source ibstat.Metric) {
	for m := range r.MetricCount() {
		if !r.Info(m).CountsLinkDrops {
			continue
		}
		if delta, _ := r.Delta(m); delta.Lo > dropCount {
			dropCount, source = delta.Lo, m
		}
	}
	return dropCount, source
}

// getNewErrorDelta returns the share of metric m in [Row.NewErrors] of r. That is its delta, unless [CountLinkDrops]
// takes the same link drops from another counter.
func getNewErrorDelta(r Row, m ibstat.Metric) (delta ibstat.Uint128, known bool) {
	delta, known = r.Delta(m)
	if delta.IsZero() || !r.Info(m).CountsLinkDrops {
		return delta, known
	}
	if _, source := CountLinkDrops(r); source != m {
		return ibstat.Uint128{}, known
	}
	return delta, known
}
