package rate

import "ibtop/ibstat"

const bytesPerGigabit = 1e9 / 8

// maxTimeShare is the maximum fraction of the elapsed time that a stall or pause counter may report. An excess of up to
// 5% is attributed to timing error; a larger excess indicates that the counter has a different unit.
const maxTimeShare = 1.05

// getCapacity returns the data rate of r's link in bytes per second.
// It is unknown in the row in which the rate changed.
func getCapacity(r Row) (float64, bool) {
	dataGbps := r.Status().DataGbps
	return dataGbps * bytesPerGigabit, dataGbps > 0 && r.Events().PreviousGbps == 0
}

// Utilization returns the busier direction's share of the link's data rate, in percent.
func Utilization(r Row) (float64, bool) {
	rx, rxKnown := r.Rate(ibstat.RxBytes)
	tx, txKnown := r.Rate(ibstat.TxBytes)
	capacity, capacityKnown := getCapacity(r)
	_, isLoggedRow := r.(*LoggedRow)
	isDerivable := rxKnown && txKnown && capacityKnown
	if isLoggedRow || !isDerivable {
		if cell, isLogged := FindLoggedCell(r, UtilizationKey); isLogged || !isDerivable {
			return cell.Number()
		}
	}
	return 100 * max(rx, tx) / capacity, true
}

// StallPercent returns the share of the time in which the port had data to send and no credit.
func StallPercent(r Row) (float64, bool) {
	ticks, ticksKnown := r.Rate(ibstat.XmitWait)
	sent, sentKnown := r.Rate(ibstat.TxBytes)
	capacity, capacityKnown := getCapacity(r)
	bytesPerTick := 4 * float64(r.Status().WordsPerWaitTick)
	unsent := ticks * bytesPerTick
	if !ticksKnown || !sentKnown || !capacityKnown || bytesPerTick == 0 || sent+unsent > maxTimeShare*capacity {
		return 0, false
	}
	return min(100, 100*unsent/capacity), true
}

// PausePercent returns the percentage of the row's interval in which the link was paused. m must be RxPauseTime or
// TxPauseTime.
func PausePercent(r Row, m ibstat.Metric) (float64, bool) {
	const microsecondsPerSecond = 1e6
	pausedMicroseconds, known := r.Rate(m)
	share := pausedMicroseconds / microsecondsPerSecond
	return min(100, 100*share), known && share <= maxTimeShare
}

// RawBER returns the share of the received bits that forward error correction corrected.
// If the driver does not count received bits, the link's rate is used.
func RawBER(r Row) (float64, bool) {
	if r.Coverage(ibstat.PhyRawErrors) != Absent {
		return computeRegisterBER(r, ibstat.PhyRawErrors)
	}
	corrected, correctedKnown := r.Rate(ibstat.CorrectedBits)
	received, receivedKnown := r.Rate(ibstat.ReceivedBits)
	// The link rate of a bond excludes a standby member, but the corrected bits include it, so a bond has no fallback.
	if r.Coverage(ibstat.ReceivedBits) == Absent && len(r.Port().Members) == 0 {
		received, receivedKnown = getCapacity(r)
		received *= 8
		if r.Port().LinkLayer == ibstat.InfiniBand { // an Ethernet port's speed does not describe its lanes
			received *= r.Status().Speed.SignalingRatio()
		}
	}
	if !correctedKnown || !receivedKnown || received == 0 {
		return 0, false
	}
	return corrected / received, true
}

// MeasureTraffic returns the traffic of r in both directions, for ranking: its rate or, with useTotals, its total.
// It uses packets if no bytes are counted, and returns -1 if the traffic is unknown.
func MeasureTraffic(r Row, useTotals bool) float64 {
	if bytes := MeasureActivity(r, useTotals, ibstat.RxBytes, ibstat.TxBytes); bytes >= 0 {
		return bytes
	}
	return MeasureActivity(r, useTotals, ibstat.RxPackets, ibstat.TxPackets)
}

// MeasureActivity returns the sum of the known rates of counters in r. With useTotals, it uses each counter's total
// instead, if the total is known. It returns -1 if no value is known.
func MeasureActivity(r Row, useTotals bool, counters ...ibstat.Metric) float64 {
	sum, known := 0.0, false
	for _, m := range counters {
		if total, ok := r.Total(m); ok && useTotals {
			sum, known = sum+total.Float(), true
		} else if rate, ok := r.Rate(m); ok {
			sum, known = sum+rate, true
		}
	}
	if !known {
		return -1
	}
	return sum
}
