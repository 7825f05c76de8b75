package rate

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"ibtop/ibstat"
)

// measureSecond returns the row of a one-second interval in which a port's counters increase by counts. The port has
// the given status and bond members.
func measureSecond(
	t *testing.T,
	status ibstat.Status,
	members []ibstat.LinkMember,
	counts map[ibstat.Metric]uint64,
) Row {
	source := &fakeSource{now: time.Second}
	port := source.addPort("a", countSteadily)
	port.Status, port.Port.Members, port.Port.LinkLayer = status, members, ibstat.InfiniBand
	port.modify = func(timestamp time.Duration) {
		for m, count := range counts {
			port.Set(m, ibstat.PlainCounter.NewReading(uint64(timestamp/time.Second)*count))
		}
	}
	var r Row
	source.run(t, Schedule{Interval: time.Second, Count: 1}, func(rows []Row) { r = rows[0] })
	return r
}

func TestDerivedValues(t *testing.T) {
	type counts = map[ibstat.Metric]uint64
	ndr, edr := ibstat.Status{DataGbps: 400, WordsPerWaitTick: 2}, ibstat.Status{DataGbps: 100}
	bond := []ibstat.LinkMember{{Netdev: "eth0"}, {Netdev: "eth1"}}
	for name, test := range map[string]struct {
		status   ibstat.Status
		members  []ibstat.LinkMember
		counts   counts
		get      func(Row) (float64, bool)
		expected string
	}{
		"stall":             {ndr, nil, counts{ibstat.XmitWait: 2.5e9, ibstat.TxBytes: 25e9}, StallPercent, "40 true"},
		"stall, wrong unit": {ndr, nil, counts{ibstat.XmitWait: 5e9, ibstat.TxBytes: 25e9}, StallPercent, "0 false"},
		"stall, no unit":    {edr, nil, counts{ibstat.XmitWait: 5, ibstat.TxBytes: 5}, StallPercent, "0 false"},
		"BER": {edr, nil, counts{ibstat.CorrectedBits: 2, ibstat.ReceivedBits: 4e11}, RawBER,
			"5e-12 true"},
		"BER by the rate": {edr, nil, counts{ibstat.CorrectedBits: 2}, RawBER, "2e-11 true"},
		"BER by the signaling rate": {ibstat.Status{DataGbps: 400, Speed: ibstat.NDR}, nil,
			counts{ibstat.CorrectedBits: 425}, RawBER, "1e-09 true"},
		"BER of a bond": {edr, bond, counts{ibstat.CorrectedBits: 2}, RawBER, "0 false"},
		"BER while down": {ibstat.Status{}, nil, counts{ibstat.CorrectedBits: 0, ibstat.ReceivedBits: 0}, RawBER,
			"0 false"},
	} {
		if actual := fmt.Sprint(
			test.get(measureSecond(t, test.status, test.members, test.counts)),
		); actual != test.expected {
			t.Errorf("%s: %s, expected %s", name, actual, test.expected)
		}
	}
}

func TestRateUsesPerMetricTiming(t *testing.T) {
	source := &fakeSource{now: time.Second}
	port := source.addPort("a", countSteadily)
	port.modify = func(timestamp time.Duration) {
		port.Set(ibstat.RxPauseTime, ibstat.PlainCounter.NewReading(uint64(timestamp/time.Second)*100_000))
		port.SetTiming(ibstat.RxPauseTime, ibstat.Timing{Timestamp: timestamp / 2})
	}
	source.run(t, Schedule{Interval: time.Second, Count: 2}, func(rows []Row) {
		if percent, _ := PausePercent(rows[0], ibstat.RxPauseTime); percent != 20 {
			t.Errorf("paused %v%% of the time, expected 20", percent)
		}
	})
}

func TestChangeFilterLogsStartAndEndOfCondition(t *testing.T) {
	values := strings.Fields("0 0 timeout timeout 0 1 1 65535 65535 timeout 65535 0 0")
	source := new(fakeSource)
	port := source.addPort("a", countSteadily) // the traffic counters are read, but are not in filter.Shown
	port.modify = func(timestamp time.Duration) {
		var value uint64
		if _, err := fmt.Sscan(values[timestamp/time.Second], &value); err != nil {
			port.Clear()
			port.Faults = ibstat.Timeout
			return
		}
		port.Set(ibstat.SymbolError, errorSpec.NewReading(value))
	}
	filter := ChangeFilter{Shown: ibstat.ReadRequest{Metrics: []ibstat.Metric{ibstat.SymbolError}}}
	var log []string
	source.run(t, Schedule{Interval: time.Second, Count: len(values) - 1}, func(rows []Row) {
		for _, r := range filter.Select(nil, rows) {
			log = append(log, fmt.Sprintf("%v %s", source.now, AppendNotes(nil, r, filter.HasRecovered(r))))
		}
	})
	expected := "2s timeout; 4s recovered; 5s symbol_error+1; 7s symbol_error+65534,saturated:symbol_error; " +
		"9s timeout; 10s recovered,saturated:symbol_error; 11s recovered,reset"
	if actual := strings.Join(log, "; "); actual != expected {
		t.Errorf("  actual %s\nexpected %s", actual, expected)
	}
}

func TestUint128IsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var sum ibstat.Uint128
	expected := new(big.Int)
	for range 1000 {
		n := random.Uint64() >> random.IntN(64)
		sum = sum.Add(ibstat.ScaleCount(n, 8))
		expected.Add(expected, new(big.Int).Lsh(new(big.Int).SetUint64(n), 3))
		if sum.String() != expected.String() {
			t.Fatalf("the sum is %v, expected %v", sum, expected)
		}
	}
}

func TestRowThatCannotRetractFalseResetHasNote(t *testing.T) {
	source := &fakeSource{now: time.Second}
	source.addPort("a", func(timestamp time.Duration) float64 {
		if timestamp == 2*time.Second {
			return 500e9
		}
		return countSteadily(timestamp)
	})
	var notes []string
	source.run(
		t,
		Schedule{Interval: time.Second, Count: 3},
		func(rows []Row) { notes = append(notes, formatNotes(rows[0])) },
	)
	if actual := strings.Join(notes, ";"); actual != "reset;reset;" {
		t.Errorf("the notes are %q", actual)
	}
}
