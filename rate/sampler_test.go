package rate

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"ibtop/ibstat"
)

func TestDelayedReadingYieldsCorrectRateOrLateNote(t *testing.T) {
	for seed := range uint64(50) {
		source := &fakeSource{now: time.Second}
		typical := []time.Duration{50 * time.Microsecond, 60 * ms}[seed%2]
		source.addPort("a", countSteadily).delay = newRandomDelay(seed, typical, 150*ms)
		knownCount := 0
		source.run(t, Schedule{Interval: 250 * ms, Count: 100}, func(rows []Row) {
			rate, known := rows[0].Rate(ibstat.RxBytes)
			if known && !isWithinTolerance(rate, steadyRate, 0.0101) || known == rows[0].Anomalies().Has(Late) {
				t.Fatalf("seed %d: %.3g bytes/s (known: %v) with notes %q", seed, rate, known, formatNotes(rows[0]))
			}
			if known {
				knownCount++
			}
		})
		if knownCount < 40 {
			t.Fatalf("seed %d: only %d of 100 rates are known", seed, knownCount)
		}
	}
}

func TestIdlePortHasRateDespiteDelays(t *testing.T) {
	for _, peakInterval := range []time.Duration{0, 50 * ms} {
		source := &fakeSource{now: time.Second}
		source.addPort("idle", countBetween(0, 0)).delay = newRandomDelay(1, ms, 150*ms)
		source.run(t, Schedule{Interval: 250 * ms, PeakInterval: peakInterval, Count: 100}, func(rows []Row) {
			if rate, known := rows[0].Rate(ibstat.RxBytes); rate != 0 || !known || formatNotes(rows[0]) != "" {
				t.Fatalf(
					"peak interval %v: %v bytes/s (known: %v), notes %q",
					peakInterval,
					rate,
					known,
					formatNotes(rows[0]),
				)
			}
		})
	}
}

func TestSnapshotYieldsCorrectRateAtAnyInterval(t *testing.T) {
	for _, interval := range []time.Duration{ms, 250 * ms, 700 * ms, 900 * ms, time.Second, 1500 * ms,
		5 * time.Second} {
		for phase := time.Duration(0); phase < time.Second; phase += 130 * ms {
			source := &fakeSource{now: time.Second}
			busy, idle := source.addPort("busy", countSteadily), source.addPort("idle", countBetween(0, 0))
			busy.spec, busy.refreshPhase, idle.spec = snapshotSpec, phase, snapshotSpec
			var knownCounts [2]int
			source.run(t, Schedule{Interval: interval, Count: int(20 * time.Second / interval)}, func(rows []Row) {
				for i, expected := range []float64{steadyRate, 0} {
					rate, known := rows[i].Rate(ibstat.RxBytes)
					if known && !isWithinTolerance(rate, expected, 1e-6) || !known && formatNotes(rows[i]) != "stale" {
						t.Fatalf("every %v, phase %v: %.3g bytes/s with notes %q, expected %.3g or stale",
							interval, phase, rate, formatNotes(rows[i]), expected)
					}
					if known {
						knownCounts[i]++
					}
				}
			})
			if minCount := int(20*time.Second/max(interval, time.Second)) - 2; slices.Min(knownCounts[:]) < minCount {
				t.Errorf("every %v, phase %v: only %v rates", interval, phase, knownCounts)
			}
		}
	}
}

func TestLiveCounterWithSnapshotSpecYieldsCorrectRate(t *testing.T) {
	for _, interval := range []time.Duration{ms, 250 * ms, 450 * ms, 700 * ms, time.Second, 5 * time.Second} {
		source := &fakeSource{now: time.Second}
		port := source.addPort("live", countSteadily)
		port.spec, port.isLive = snapshotSpec, true
		unknownCount := 0
		source.run(t, Schedule{Interval: interval, Count: 10}, func(rows []Row) {
			rate, known := rows[0].Rate(ibstat.RxBytes)
			if !known {
				unknownCount++
			} else if !isWithinTolerance(rate, steadyRate, 1e-6) {
				t.Fatalf("every %v: %.3g bytes/s", interval, rate)
			}
		})
		if unknownCount > 1 {
			t.Errorf("every %v: %d rows have no rate", interval, unknownCount)
		}
	}
}

func TestDelayedReadingsDoNotMakeSnapshotAppearLive(t *testing.T) {
	for seed := range uint64(50) {
		source := &fakeSource{now: time.Second}
		port := source.addPort("a", countSteadily)
		port.spec, port.delay = snapshotSpec, newRandomDelay(seed, 0, 2*time.Second)
		knownCount := 0
		source.run(t, Schedule{Interval: time.Second, Count: 100}, func(rows []Row) {
			if rate, known := rows[0].Rate(ibstat.RxBytes); known {
				knownCount++
				if !isWithinTolerance(rate, steadyRate, 1e-6) {
					t.Fatalf("seed %d: %.3g bytes/s", seed, rate)
				}
			}
		})
		if knownCount < 20 {
			t.Fatalf("seed %d: only %d rates", seed, knownCount)
		}
	}
}

func TestWrappingCounterIsReadWithinWrapPeriod(t *testing.T) {
	source := &fakeSource{now: time.Second}
	port := source.addPort("a", func(timestamp time.Duration) float64 { return 200e6 * timestamp.Seconds() })
	port.spec = ibstat.CounterSpec{Width: 32, Scale: 1, WrapRate: 400e6}.Register()
	source.run(t, Schedule{Interval: time.Minute, Count: 2}, func(rows []Row) {
		if count, _ := rows[0].Delta(ibstat.RxBytes); count.Lo != 12e9 || formatNotes(rows[0]) != "" {
			t.Errorf("the delta is %v with notes %q, expected 12e9", count, formatNotes(rows[0]))
		}
	})
	if source.readCounts[ibstat.ReadAll] != 3 || source.readCounts[ibstat.ReadExtra] != 22 {
		t.Errorf("reads by mode: %v", source.readCounts)
	}
}

func TestPeakIsNeverArtifactOfDelay(t *testing.T) {
	for seed := range uint64(20) {
		source := &fakeSource{now: time.Second}
		source.addPort("a", countSteadily).delay = newRandomDelay(seed, 20*time.Microsecond, 3*ms)
		source.run(t, Schedule{Interval: time.Second, PeakInterval: ms, Count: 3}, func(rows []Row) {
			if peak, known := rows[0].Peak(ibstat.RxBytes); !known || !isWithinTolerance(peak, steadyRate, 0.05) {
				t.Fatalf("seed %d: the peak is %.3g (known: %v)", seed, peak, known)
			}
		})
	}
}

func TestPeakShowsBurstsWithinInterval(t *testing.T) {
	source := &fakeSource{now: time.Second}
	source.addPort("a", countBetween(1100*ms, 1150*ms)).errorCount = countEachSecond
	source.addPort("b", countBetween(1500*ms, 1550*ms)).errorCount = countEachSecond
	var actual []string
	source.run(t, Schedule{Interval: time.Second, PeakInterval: 10 * ms, Count: 2}, func(rows []Row) {
		for _, r := range append(slices.Clip(rows), sumRows(rows)) {
			mean, _ := r.Rate(ibstat.RxBytes)
			peak, _ := r.Peak(ibstat.RxBytes)
			errorCount, _ := r.NewErrors()
			actual = append(actual, fmt.Sprintf("%.2f %.0f %v %v", mean/1e9, peak/1e9, errorCount, r.Interval()))
		}
	})
	// The bursts do not coincide, so the peak of the sum is not the sum of the peaks.
	expected := []string{"2.25 45 1 1s", "2.25 45 1 1s", "4.50 45 2 1s", "0.00 0 1 1s", "0.00 0 1 1s", "0.00 0 2 1s"}
	if !slices.Equal(actual, expected) {
		t.Errorf("rows are %q, expected %q", actual, expected)
	}
	if source.readCounts[ibstat.ReadAll] != 3 || source.readCounts[ibstat.ReadDataCounters] != 198 {
		t.Errorf("reads by mode: %v", source.readCounts)
	}
}

func TestPeakWindowIsPeakIntervalDespiteMoreFrequentReads(t *testing.T) {
	source := &fakeSource{now: time.Second, stopTime: 21 * time.Second}
	source.addPort("a", countBetween(2*time.Second, 3*time.Second))
	schedule := jobSchedule
	schedule.PeakInterval = 5 * time.Second
	source.run(t, schedule, func(rows []Row) {
		if peak, _ := rows[0].Peak(ibstat.RxBytes); !isWithinTolerance(peak, steadyRate/5, 1e-6) {
			t.Errorf("the peak is %g, expected %g", peak, steadyRate/5)
		}
	})
}

func TestDiscoveryErrorIsReportedAtNextReading(t *testing.T) {
	source := &fakeSource{now: time.Second}
	source.addPort("a", countSteadily)
	sampler, stop := source.start(t, Schedule{Interval: time.Second, Count: 2})
	var warningTimes []time.Duration
	sampler.Warn = func(error) { warningTimes = append(warningTimes, source.now) }
	err := sampler.Run(
		stop,
		newRowSink(func([]Row) { source.discoveryErrors = []ibstat.DiscoveryError{{Cause: "lost"}} }),
	)
	if err != nil || !slices.Equal(warningTimes, []time.Duration{3 * time.Second}) {
		t.Errorf("warnings at %v, error %v", warningTimes, err)
	}
}

func TestJobKeepsCountsFromBeforeSourceFailure(t *testing.T) {
	source := &fakeSource{err: errors.New("unplugged"), failureTime: 90500 * ms}
	source.addPort("a", countSteadily).errorCount = countEachSecond
	sampler, stop := source.start(t, jobSchedule)
	var rows []Row
	summary := new(Summary)
	err := sampler.Run(stop, summary, newRowSink(func(due []Row) { rows = append(rows, due...) }))
	if !errors.Is(err, source.err) || len(rows) != 1 {
		t.Fatalf("%d rows, error %v", len(rows), err)
	}
	for _, r := range []Row{rows[0], summary.aggregator.sortedRows[0]} {
		if getSeconds(r) != 90 || r.Interval() != 90*time.Second || formatNotes(r) != "partial,symbol_error+90" {
			t.Errorf("%v s of traffic in %v, with notes %q", getSeconds(r), r.Interval(), formatNotes(r))
		}
	}
}

func TestDelayedReadingDoesNotAverageOutLaterBurst(t *testing.T) {
	source := &fakeSource{}
	// The delayed reading ends a window of 20 s, which is precise enough, and starts the next.
	source.addPort("a", countBetween(20300*ms, 20350*ms)).delay = func() (before, after time.Duration) {
		if source.now == 20*time.Second {
			return 0, 60 * ms
		}
		return 0, 0
	}
	source.ports[0].timeOutBetween(10*ms, 20*time.Second)
	source.run(t, Schedule{Interval: 30 * time.Second, PeakInterval: 10 * ms, Count: 1}, func(rows []Row) {
		if peak, _ := rows[0].Peak(ibstat.RxBytes); !isWithinTolerance(peak, steadyRate, 1e-6) {
			t.Errorf("the peak is %g, expected %g", peak, steadyRate)
		}
	})
}

func TestPeakIsNotArtifactOfConsecutiveLatencyChanges(t *testing.T) {
	source := &fakeSource{now: time.Second}
	source.addPort("a", countSteadily).delay = func() (before, after time.Duration) {
		// The latency decreases by 120 ms in each of two consecutive samples.
		stepCount := min(2, max(0, int(source.now/time.Second)-5))
		return 0, time.Duration(2-stepCount) * 120 * ms
	}
	source.run(t, Schedule{Interval: 10 * time.Second, PeakInterval: time.Second, Count: 1}, func(rows []Row) {
		if peak, _ := rows[0].Peak(ibstat.RxBytes); !isWithinTolerance(peak, steadyRate, 0.042) {
			t.Errorf("the peak is %g, expected %g", peak, steadyRate)
		}
	})
}

func TestPeakIsNotArtifactOfLatencyChange(t *testing.T) {
	for _, latency := range []time.Duration{30 * ms, 300 * ms} {
		source := &fakeSource{now: time.Second}
		source.addPort("a", countSteadily).delay = func() (before, after time.Duration) {
			if source.now < 5*time.Second {
				return 0, latency
			}
			return 0, 0
		}
		source.run(t, Schedule{Interval: 10 * time.Second, PeakInterval: latency * 2, Count: 1}, func(rows []Row) {
			if peak, _ := rows[0].Peak(ibstat.RxBytes); !isWithinTolerance(peak, steadyRate, 0.042) {
				t.Errorf("latency %v: the peak is %g, expected %g", latency, peak, steadyRate)
			}
		})
	}
}
