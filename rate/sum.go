package rate

import (
	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/logfile"
)

var totalPort = &ibstat.Port{Name: logfile.SumPortName, Node: &ibstat.Node{}}

// A Sum is the row that adds up the known values of other rows. It counts the traffic of each cable once, and
// the errors of both of its ends. It has the anomaly Partial if the value of any port is missing.
type Sum struct {
	values     map[Quantity]*sumValue
	reconciler cableReconciler
	// isReversed holds both ends of each cable whose RX and TX directions are taken from the second end instead of the
	// first (see isFirstEnd). It is computed once, in the first Update, so that a cable's traffic never moves between
	// RX and TX.
	isReversed map[Row]bool
	// hasPart is set in the sum of a Group, and reports whether a row is among parts. Otherwise every peer is.
	hasPart func(Row) bool

	parts []Row
	// peers[i] is the peer of parts[i] if that is among parts, else nil.
	peers []Row
	// isSecondEnd[i] is set if the traffic of parts[i] is added through its peer.
	isSecondEnd []bool
	interval    time.Duration
	isPartial   bool
}

// A sumValue is the sum of one Quantity.
type sumValue struct {
	count ibstat.Uint128 // unused for RateForm
	rate  float64
	known bool
	// isIncomplete is set if a port has the counter, and its value is unknown or a lower bound.
	isIncomplete bool
	// isAbsentOnSomePort is set if a port that is up does not have the counter.
	isAbsentOnSomePort bool
}

// NewSum returns a Sum that adds up the given quantities in each Update, and is Partial if one of them is incomplete.
// It computes any other quantity on demand.
func NewSum(quantities ...Quantity) *Sum {
	s := &Sum{values: map[Quantity]*sumValue{}}
	for _, quantity := range quantities {
		s.values[quantity] = new(sumValue)
	}
	return s
}

// Update recomputes s as the sum of rows, which must not be empty. It must be called exactly once for each set of rows.
func (s *Sum) Update(rows []Row) {
	if s.parts == nil {
		s.isReversed = s.findReversedCables(rows)
	}
	s.parts, s.peers, s.isSecondEnd, s.interval, s.isPartial = rows, s.peers[:0], s.isSecondEnd[:0], 0, false
	for _, r := range rows {
		s.interval = max(s.interval, r.Interval())
		s.peers = append(s.peers, s.findPeer(r))
		s.isSecondEnd = append(s.isSecondEnd, s.isCountedByPeer(r))
	}
	s.interval = max(s.interval, measureCoveredTime(rows))
	s.reconciler.advance()
	for quantity, value := range s.values {
		*value = s.computeValue(quantity)
		s.isPartial = s.isPartial || value.isLowerBound()
	}
}

func (s *Sum) computeValue(quantity Quantity) (value sumValue) {
	for i, r := range s.parts {
		if quantity.Form == NewErrorsForm {
			value.addErrors(r)
		} else if !s.isSecondEnd[i] || !ibstat.TrafficCounters.Has(quantity.Metric) {
			s.addPort(&value, quantity, r, s.peers[i])
		}
	}
	return value
}

// findPeer returns the peer of r if it is among the summed rows, else nil.
func (s *Sum) findPeer(r Row) Row {
	if peer := r.Peer(); peer != nil && (s.hasPart == nil || s.hasPart(peer)) {
		return peer
	}
	return nil
}

// findReversedCables returns the rows of both ends of each cable whose second end is busier than its first end,
// according to isSignificantlyBusier.
func (s *Sum) findReversedCables(rows []Row) map[Row]bool {
	isReversed := map[Row]bool{}
	for _, r := range rows {
		if peer := s.findPeer(r); peer != nil && !isFirstEnd(r, peer) && isSignificantlyBusier(r, peer) {
			isReversed[r], isReversed[peer] = true, true
		}
	}
	return isReversed
}

// isCountedByPeer reports whether the sum takes the traffic of r's cable through the row of r's peer, so that the
// traffic counters of r must not be added again.
func (s *Sum) isCountedByPeer(r Row) bool {
	if peer := s.findPeer(r); peer != nil {
		return isFirstEnd(r, peer) == s.isReversed[r]
	}
	return isGoneWithPeerPresent(r, s.parts)
}

// contributesTo reports whether counter m of r belongs in a sum over ports.
func contributesTo(r Row, m ibstat.Metric) bool {
	isEthernetOnly := m == ibstat.CRCErrors || r.Info(m).Group == ibstat.Pause
	if isEthernetOnly && r.Port().LinkLayer != ibstat.Ethernet || r.Info(m).Scope == ibstat.BridgeScope {
		return false
	}
	return OwnsMetric(r, m)
}

// addPort adds the quantity of r to value. For a traffic counter of a cable, r must be the end that defines the RX and
// TX directions. peer is the result of findPeer for r.
func (s *Sum) addPort(value *sumValue, quantity Quantity, r, peer Row) {
	m, port := quantity.Metric, r.Port()
	if !contributesTo(r, m) {
		return
	}
	// Each PCI function of a Socket Direct card has a netdev. Some of the netdev's statistics count per function and
	// others per cable, so their sum cannot be computed.
	if port.IsSecondary && port.Role == ibstat.RoleSocketDirect && r.Info(m).Group == ibstat.Statistic {
		value.isIncomplete = true
		return
	}
	end := cableCounter{r, m}
	term := s.getTerm(end, quantity.Form)
	if peer != nil && ibstat.TrafficCounters.Has(m) {
		term = s.getCableTerm([2]cableCounter{end, {peer, m.Opposite()}}, quantity.Form, term)
	}
	value.add(term)
}

// getTerm returns the value of the counter source in the given form, as a sum with a single term.
func (s *Sum) getTerm(source cableCounter, form Form) (term sumValue) {
	r, m := source.row, source.metric
	coverage := r.Coverage(m)
	isExact := coverage == Complete
	switch form {
	case TotalForm:
		term.count, term.known = r.Total(m)
		isExact = !r.IsSaturated(m)
	case DeltaForm:
		term.count, term.known = r.Delta(m)
	default:
		term.rate, term.known = r.Rate(m)
		if !isExact && s.interval > 0 {
			// The port may have been present for only a part of the time.
			term.rate *= float64(r.Interval()) / float64(s.interval)
		}
	}
	if !term.known {
		term = sumValue{}
	}
	// A port that has never responded may have any counter.
	canHaveCounter := coverage != Absent || r.Faults().IsUnresponsive()
	term.isIncomplete = canHaveCounter && (!term.known || !isExact) || r.Events().Gone
	// Drivers differ in which error counters they provide, so an absent error counter does not make the sum partial.
	term.isAbsentOnSomePort = coverage == Absent && r.Info(m).HasRate() && r.Status().State != ibstat.Down
	return term
}

// getCableTerm returns the value of one direction of a cable in the given form, taken from the more reliable of ends.
// term is the result of getTerm for ends[0].
func (s *Sum) getCableTerm(ends [2]cableCounter, form Form, term sumValue) sumValue {
	if form == DeltaForm {
		count, known, isComplete := s.reconciler.takeDelta(ends)
		if known {
			return sumValue{count: ibstat.Uint128{Lo: count}, known: true, isIncomplete: !isComplete}
		}
	}
	other := s.getTerm(ends[1], form)
	isOtherExact := other.known && !other.isIncomplete
	if term.known && !term.isIncomplete {
		isOtherHigher := IsSignificantlyHigher(other.rate+other.count.Float(), term.rate+term.count.Float())
		if isOtherExact && isOtherHigher && coverSameTime(ends[0].row, ends[1].row) {
			return other
		}
		return term
	}
	if isOtherExact || other.known && !term.known {
		return other
	}
	return term
}

func (v *sumValue) isLowerBound() bool { return v.isIncomplete || v.known && v.isAbsentOnSomePort }

func (v *sumValue) add(term sumValue) {
	v.count = v.count.Add(term.count)
	v.rate += term.rate
	v.known = v.known || term.known
	v.isIncomplete = v.isIncomplete || term.isIncomplete
	v.isAbsentOnSomePort = v.isAbsentOnSomePort || term.isAbsentOnSomePort
}

// addErrors adds the deltas of the error counters of r for which both CountsAsNewError and OwnsMetric hold.
func (v *sumValue) addErrors(r Row) {
	countsErrors := false
	for m := range r.MetricCount() {
		coverage := r.Coverage(m)
		if coverage == Absent || !CountsAsNewError(r, m) || !OwnsMetric(r, m) {
			continue
		}
		delta, known := getNewErrorDelta(r, m)
		v.add(sumValue{count: delta, known: known, isIncomplete: coverage == Incomplete})
		countsErrors = true
	}
	if !countsErrors && OwnsMetric(r, ibstat.SymbolError) {
		v.add(sumValue{isIncomplete: r.Events().Gone, isAbsentOnSomePort: r.Status().State != ibstat.Down})
	}
}

// getValue returns the sum of metric m in the given form. A quantity that was not passed to NewSum is computed now.
func (s *Sum) getValue(form Form, m ibstat.Metric) sumValue {
	if value := s.values[Quantity{form, m}]; value != nil {
		return *value
	}
	return s.computeValue(Quantity{form, m})
}

// Parts implements [Composite].
func (s *Sum) Parts() []Row { return s.parts }

// Port implements [Row].
func (s *Sum) Port() *ibstat.Port { return totalPort }

// Peer implements [Row].
func (s *Sum) Peer() Row { return nil }

// Status implements [Row].
func (s *Sum) Status() ibstat.Status { return ibstat.Status{} }

// Faults implements [Row].
func (s *Sum) Faults() ibstat.Faults { return 0 }

// FaultCause implements [Row].
func (s *Sum) FaultCause() error { return nil }

// Interval implements [Row]. It returns the longest interval among the summed rows.
func (s *Sum) Interval() time.Duration { return s.interval }

// Events implements [Row].
func (s *Sum) Events() Events { return Events{} }

// Anomalies implements [Row].
func (s *Sum) Anomalies() Anomalies {
	if s.isPartial {
		return Partial
	}
	return 0
}

// MetricCount implements [Row]. It returns 0, because the notes about individual counters appear only in the ports'
// rows.
func (s *Sum) MetricCount() ibstat.Metric { return 0 }

// Info implements [Row].
func (s *Sum) Info(m ibstat.Metric) *ibstat.MetricInfo { return s.parts[0].Info(m) }

// Coverage implements [Row].
func (s *Sum) Coverage(m ibstat.Metric) Coverage {
	switch value := s.getValue(DeltaForm, m); {
	case value.isLowerBound():
		return Incomplete
	case value.known:
		return Complete
	}
	return Absent
}

// IsSaturated implements [Row].
func (s *Sum) IsSaturated(ibstat.Metric) bool { return false }

// Total implements [Row].
func (s *Sum) Total(m ibstat.Metric) (ibstat.Uint128, bool) {
	value := s.getValue(TotalForm, m)
	return value.count, value.known
}

// Delta implements [Row].
func (s *Sum) Delta(m ibstat.Metric) (ibstat.Uint128, bool) {
	value := s.getValue(DeltaForm, m)
	return value.count, value.known
}

// Rate implements [Row].
func (s *Sum) Rate(m ibstat.Metric) (float64, bool) {
	value := s.getValue(RateForm, m)
	return value.rate, value.known
}

// Peak implements [Row]. For a sum of aggregates, it returns the peak of the combined rate of all ports.
func (s *Sum) Peak(m ibstat.Metric) (float64, bool) {
	if aggregate, ok := s.parts[0].(*Aggregate); ok {
		return aggregate.options.totalPeaks[m].combineWithMean(s, m, aggregate.options.peakWindow)
	}
	if _, hasLoggedPeak := FindLoggedCell(s.parts[0], PeakPrefix+m.String()+RateSuffix); hasLoggedPeak {
		return 0, false // the ports' peaks need not coincide
	}
	return s.Rate(m)
}

// MarkPartial records that the rows of the latest Update lack a port.
func (s *Sum) MarkPartial() { s.isPartial = true }

// NewErrors implements [Row].
func (s *Sum) NewErrors() (ibstat.Uint128, bool) {
	value := s.getValue(NewErrorsForm, 0)
	return value.count, value.known
}

// Gauge implements [Row].
func (s *Sum) Gauge(ibstat.Metric) (float64, bool) { return 0, false }

// Text implements [Row].
func (s *Sum) Text(ibstat.Metric) string { return "" }
