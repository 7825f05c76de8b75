package rate

import (
	"time"

	"ibtop/ibstat"
)

// A Row is a read-only view of the status and the counters of a port, or of a set of ports, over an interval. A method
// that returns a value and a bool returns false if the value is unknown.
type Row interface {
	Port() *ibstat.Port
	// Peer returns the row of the port at the other end of the cable, or nil if that port is not sampled.
	Peer() Row
	// Status and Faults return the port's status and faults in the latest sample.
	Status() ibstat.Status
	Faults() ibstat.Faults
	// FaultCause returns the error that caused the fault Unreadable, or nil if there is none or it is unknown.
	FaultCause() error
	// Interval returns the measured duration that the row covers, or 0 if the duration is unknown.
	Interval() time.Duration
	Events() Events
	Anomalies() Anomalies

	// MetricCount returns one more than the highest metric index of a counter or gauge that the row may have.
	MetricCount() ibstat.Metric
	Info(m ibstat.Metric) *ibstat.MetricInfo
	Coverage(m ibstat.Metric) Coverage
	// IsSaturated reports whether counter m is at its maximum value.
	IsSaturated(m ibstat.Metric) bool

	// Total returns the value of counter m, in bytes for a data counter.
	Total(m ibstat.Metric) (ibstat.Uint128, bool)
	// Delta returns the increase of counter m. It is a lower bound unless Coverage is Complete.
	Delta(m ibstat.Metric) (ibstat.Uint128, bool)
	// Rate returns the increase of counter m per second.
	Rate(m ibstat.Metric) (float64, bool)
	// Peak returns the highest rate of data counter m within the row.
	Peak(m ibstat.Metric) (float64, bool)
	// NewErrors returns the sum of the known deltas of the counters for which [CountsAsNewError] holds.
	// It includes a link drop once, even if several counters count it.
	NewErrors() (ibstat.Uint128, bool)
	Gauge(m ibstat.Metric) (float64, bool)
	// Text returns the value of text metric m, or "" if the value is unknown.
	Text(m ibstat.Metric) string
}

// Coverage indicates whether a row's delta includes all of a counter's increase.
type Coverage uint8

// The coverages.
const (
	Absent     Coverage = iota // the port does not have the counter, or it was not requested
	Incomplete                 // the delta is unknown, or a lower bound
	Complete
)

// IsError reports whether an increase of m indicates a fault on the port of r.
func IsError(r Row, m ibstat.Metric) bool {
	return r.Info(m).IsError() && !r.Port().RoutineErrors.Has(m)
}

// CountsAsNewError reports whether metric m contributes to [Row.NewErrors] of r: it is one of the twelve standard error
// counters or a driver-specific error counter, and is not routine on the port. The physical layer's counters are
// excluded, because they count the same faults again.
func CountsAsNewError(r Row, m ibstat.Metric) bool {
	return IsError(r, m) && (r.Info(m).IsPortCounter() || r.Info(m).Group == ibstat.Driver)
}

// OwnsMetric reports whether the value of metric m in r belongs to the row's own port, as opposed to duplicating a
// value that another port reports.
func OwnsMetric(r Row, m ibstat.Metric) bool {
	port := r.Port()
	if port.SharesNetdevs && (r.Info(m).IsNetdevCounter() || m == ibstat.LinkDowned && port.CountsCarrierLosses) {
		return false
	}
	if port.RepeatedCounters.Has(m) {
		return false
	}
	return port.OwnsMetric(r.Info(m)) && (port.IsRequiredInSum() || r.Coverage(m) != Absent)
}

// sumNewErrors implements [Row.NewErrors] for the row of one port.
func sumNewErrors(r Row) (sum ibstat.Uint128, known bool) {
	for m := range r.MetricCount() {
		if delta, ok := getNewErrorDelta(r, m); ok && CountsAsNewError(r, m) {
			sum, known = sum.Add(delta), true
		}
	}
	return sum, known
}
