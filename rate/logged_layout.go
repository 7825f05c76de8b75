package rate

import (
	"slices"
	"strings"

	"ibtop/ibstat"
	"ibtop/ibstat/driver"
	"ibtop/ibstat/ethtool"
	"ibtop/ibstat/logfile"
)

// The affixes by which the keys of a counter's columns differ from the counter's key.
const (
	DeltaSuffix = "_delta"
	RateSuffix  = "_per_sec"
	PeakPrefix  = "peak_"
)

// The keys of the logged columns, other than those of metrics, from which values are derived.
const (
	UtilizationKey = "util_percent"
	NewErrorsKey   = "new_errors"
)

// LoggedStatusKeys are the keys of the logged columns from which [Row.Status] is built.
var LoggedStatusKeys = []string{"state", "rate_gbps", "width", "speed", UtilizationKey}

// unattributedErrors is the metric of the part of a logged new_errors that no other column or note accounts for. It
// lets sums and aggregates add new_errors up like any error counter.
var unattributedErrors = ibstat.MetricInfo{Key: "errors", Group: ibstat.Driver, ErrorKind: ibstat.Loss}

// A cellIndex is an index into [logfile.Row.Cells] plus 1. The zero value means that there is no such cell.
type cellIndex int32

// metricCells holds the cells of the forms of one metric. A gauge or a text has only total.
type metricCells struct{ total, delta, rate, peak cellIndex }

// A loggedLayout maps the metrics and the status fields to the cells of a [logfile.Layout].
type loggedLayout struct {
	*logfile.Layout
	cellsByKey    map[string]cellIndex
	cellsByMetric []metricCells
	counters      []ibstat.Metric // the counters that have a cell
	// reducedColumns are the columns whose value in an aggregate is not that of the latest row.
	reducedColumns []reducedColumn

	state, gbps, width, speed, utilization, newErrors cellIndex
	// unattributedErrorsMetric is valid if newErrors is.
	unattributedErrorsMetric ibstat.Metric
}

func newLoggedLayout(layout *logfile.Layout, metrics *ibstat.Table) *loggedLayout {
	l := &loggedLayout{Layout: layout, cellsByKey: map[string]cellIndex{}}
	for i, column := range layout.Columns {
		l.addColumn(column, cellIndex(i+1), metrics)
	}
	l.state, l.gbps = l.cellsByKey["state"], l.cellsByKey["rate_gbps"]
	l.width, l.speed = l.cellsByKey["width"], l.cellsByKey["speed"]
	l.utilization, l.newErrors = l.cellsByKey[UtilizationKey], l.cellsByKey[NewErrorsKey]
	if l.newErrors != 0 {
		l.unattributedErrorsMetric = metrics.Add(unattributedErrors)
		l.addCounter(l.unattributedErrorsMetric)
	}
	return l
}

func (l *loggedLayout) addColumn(column logfile.Column, index cellIndex, metrics *ibstat.Table) {
	l.cellsByKey[column.Key] = index
	m, isMetric := FindLoggedMetric(metrics, column.Key)
	if !isMetric || metrics.Info(m).Type != ibstat.Counter {
		if reduction := selectReduction(column); reduction != latestReduction {
			l.reducedColumns = append(l.reducedColumns, reducedColumn{column.Key, index, reduction})
		}
	} else {
		l.addCounter(m)
	}
	if !isMetric {
		return
	}
	l.cellsByMetric = ibstat.Extend(l.cellsByMetric, m+1)
	switch cells, key := &l.cellsByMetric[m], metrics.Info(m).Key; column.Key {
	case key:
		cells.total = index
	case key + DeltaSuffix:
		cells.delta = index
	case key + RateSuffix:
		cells.rate = index
	default:
		cells.peak = index
	}
}

func (l *loggedLayout) addCounter(m ibstat.Metric) {
	l.cellsByMetric = ibstat.Extend(l.cellsByMetric, m+1)
	if !slices.Contains(l.counters, m) {
		l.counters = append(l.counters, m)
	}
}

// FindLoggedMetric returns the metric of which the column with key is a form. It adds a driver's counter or a netdev's
// statistic to metrics.
func FindLoggedMetric(metrics *ibstat.Table, key string) (m ibstat.Metric, isMetric bool) {
	key = strings.TrimSuffix(key, DeltaSuffix)
	if name, isDriverCounter := strings.CutPrefix(key, "hw_"); isDriverCounter && name != "rev" {
		return metrics.Add(driver.Unknown.DescribeCounter(name, func(string) bool { return false })), true
	}
	if name, isStatistic := strings.CutPrefix(key, "eth_"); isStatistic {
		return metrics.Add(ethtool.DescribeStatistic(name)), true
	}
	if counterKey, isRate := strings.CutSuffix(key, RateSuffix); isRate {
		key = strings.TrimPrefix(counterKey, PeakPrefix)
	}
	return ibstat.FindMetric(key)
}
