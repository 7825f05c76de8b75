package output

import (
	"slices"

	"ibtop/ibstat"
	"ibtop/rate"
)

// stallPercentKey is the key of the one column whose availability depends on the ASIC instead of on a counter.
const stallPercentKey = "stall_percent"

// lidFields are the status fields that only an InfiniBand port has.
const lidFields = ibstat.FieldLID | ibstat.FieldSMLID

// A portSet determines, from the rows of one sample, which columns none of the selected ports can have.
type portSet struct {
	rows     []rate.Row // the rows of the ports that were read without a fault
	usesMADs bool
}

// newPortSet returns the portSet of rows. A local port that has a fault may have any column, so the set is then empty.
// A remote port that has a fault is ignored, because a large fabric usually has one.
func newPortSet(rows []rate.Row, usesMADs bool) portSet {
	hasFault := func(r rate.Row) bool { return r.Faults() != 0 }
	if !usesMADs && slices.ContainsFunc(rows, hasFault) {
		return portSet{}
	}
	return portSet{slices.DeleteFunc(slices.Clone(rows), hasFault), usesMADs}
}

// lacksColumn reports whether s has ports, and none of them can have a value in column.
func (s portSet) lacksColumn(column *Column) bool {
	return len(s.rows) > 0 && !slices.ContainsFunc(s.rows, func(r rate.Row) bool { return s.canHaveValue(r, column) })
}

// canHaveValue reports whether the port of r can have a value in column, now or in a later sample.
func (s portSet) canHaveValue(r rate.Row, column *Column) bool {
	metrics := column.Request.Metrics
	if len(column.shownMetrics) > 0 {
		metrics = column.shownMetrics
	}
	switch {
	case column.Value(r).IsKnown(), column.Category&GroupCategory != 0:
		return true
	case column.Key == stallPercentKey:
		return r.Status().WordsPerWaitTick != 0
	case column.Request.Status&lidFields != 0:
		return r.Port().IsInfiniBand()
	case len(metrics) == 0:
		// A status depends on the port's state, whereas an identity is constant.
		return column.Request.Status != 0 || column.Category&CommonCategory != 0
	case slices.Contains(metrics, ibstat.Processes):
		return !s.usesMADs // the processes are scanned asynchronously, so the first sample may lack them
	}
	return slices.ContainsFunc(metrics, func(metric ibstat.Metric) bool {
		switch r.Info(metric).Type {
		case ibstat.Text:
			return true // a text, such as the reason why a link is down, exists only in some states
		case ibstat.Gauge:
			return r.Anomalies().Has(rate.Stale) // the gauge may be read less often than rows are printed
		}
		return r.Coverage(metric) != rate.Absent
	})
}

// getAbsenceReason returns the reason why s lacks column.
func (s portSet) getAbsenceReason(column *Column) string {
	hasEthernet := slices.ContainsFunc(s.rows, func(r rate.Row) bool { return r.Port().LinkLayer == ibstat.Ethernet })
	var metric ibstat.Metric
	info := new(ibstat.MetricInfo)
	if len(column.Request.Metrics) > 0 {
		metric = column.Request.Metrics[0]
		info = s.rows[0].Info(metric)
	}
	isEthernetOnly := info.Group == ibstat.Pause || metric == ibstat.CRCErrors
	isPhyValue := info.Group == ibstat.Physical && info.Type == ibstat.Counter || isRegisterKey(column.Key)
	switch {
	case column.Key == stallPercentKey:
		return "known only for remote ports of some switch ASICs; see xmit_wait_per_sec"
	case column.Request.Status&lidFields != 0:
		return "known only for InfiniBand ports"
	case isEthernetOnly && s.usesMADs:
		return "known only for Ethernet ports, which MADs cannot read"
	case isEthernetOnly && !hasEthernet:
		return "known only for Ethernet ports; -e adds the host's"
	case column.Category&PathCategory != 0:
		return "known only with --path"
	case s.usesMADs && isPhyValue:
		return "not supported by these nodes"
	case s.usesMADs && column.Key != peerKey:
		return "known only for local ports, without --via"
	case column.Key == peerKey:
		return "known only from discovery; try --fabric or --via switch"
	case isPhyValue && !hasEthernet:
		return "on InfiniBand, known only by MAD; try --via switch"
	}
	return "not reported by this host"
}
