package phy_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/fabric"
	"ibtop/ibstat/mad"
	"ibtop/ibstat/phy"
	"ibtop/ibstat/sim"
	"ibtop/ibstat/topology"
	"ibtop/ibstat/topology/topologytest"
)

func TestEachPortHasItsOwnValues(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		*f.findRegisters("leaf1:5") = sim.PortRegisters{ChipPort: 2, RawBER: 3e-6, SymbolBER: 2e-10, MaxSymbolCount: 11}
		f.findRegisters("leaf1:6").RawBER = 0
		f.openSource(fabric.Config{ShouldIncludeDownSwitchPorts: true})
		f.assertValues("leaf1:5", "- - -")
		f.CountRequests()
		f.readNextSample()
		f.assertValues("leaf1:5", "3e-06 2e-10 11")
		f.assertValues("leaf1:6", "0e+00 0e+00 0")
		f.assertValues("leaf1:2", healthyValues)
		f.assertValues("node1:1", healthyValues)
		f.assertValues("leaf1:3", "- - - no_cable:unplugged")
		f.assertWarnings()
		const unpluggedPortCount = 6
		counts := f.CountRequests()
		expectedCount := 2*topologytest.LinkedPortCount + unpluggedPortCount
		if counts[mad.AttrAccessRegister] != expectedCount || counts[mad.AttrGeneralInfo] != 0 {
			t.Errorf("expected %d register requests and no GeneralInfo, actual %v", expectedCount, counts)
		}
	})
}

func TestClearIsReset(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.openSource(fabric.Config{})
		clearBefore := func(age time.Duration) {
			time.Sleep(time.Second)
			f.findRegisters("leaf1:1").ClearTime = f.options.Now() - age
			f.readSample(ibstat.ReadAll)
			f.assertValues("leaf1:1", "- - - reset")
		}
		f.findRegisters("leaf1:2").HistogramClearTime = f.options.Now()
		clearBefore(100 * time.Millisecond)
		f.assertValues("leaf1:2", "1e-09 0e+00 - reset")
		clearBefore(900 * time.Millisecond) // every count exceeds its previous value
		f.readNextSample()
		f.assertValues("leaf1:1", healthyValues)
		f.assertValues("leaf1:2", healthyValues)
		f.assertWarnings()
	})
}

func TestInvalidReplyIsUnknown(t *testing.T) {
	const unknown, noHistogram = "- - - unreadable", "1e-09 0e+00 - unreadable"
	scaleCounters := func(factor float64, offsets ...int) func([]byte) {
		return func(data []byte) {
			for _, offset := range offsets {
				value := float64(binary.BigEndian.Uint64(data[offset:]))
				binary.BigEndian.PutUint64(data[offset:], uint64(factor*value))
			}
		}
	}
	for name, test := range map[string]struct {
		id       mad.RegisterID
		group    byte
		edit     func(data []byte)
		expected string
	}{
		"other port":             {mad.PPCNT, 0x16, func(data []byte) { data[1] -= 2 }, unknown},
		"other port's high bits": {mad.PPCNT, 0x16, func(data []byte) { data[2] = 0x10 }, unknown},
		"other port numbering":   {mad.PPCNT, 0x16, func(data []byte) { data[2] = 0x40 }, unknown},
		"other group":            {mad.PPCNT, 0x16, func(data []byte) { data[3] = 0x12 }, unknown},
		"zeros":                  {mad.PPCNT, 0x16, func(data []byte) { clear(data[8:]) }, unknown},
		"shifted layout":         {mad.PPCNT, 0x16, func(data []byte) { copy(data[8:], data[16:]) }, unknown},
		"half the line rate":     {mad.PPCNT, 0x16, scaleCounters(2, 8), unknown},
		"twice the rate":         {mad.PPCNT, 0x16, scaleCounters(2, 16, 40, 48, 56, 64), unknown},
		"more lane errors":       {mad.PPCNT, 0x16, scaleCounters(20, 40), unknown},
		"no lane errors":         {mad.PPCNT, 0x16, scaleCounters(0, 40, 48, 56, 64), unknown},
		"too few codewords":      {mad.PPCNT, 0x23, scaleCounters(0, 8), noHistogram},
		"unordered bins":         {mad.PPHCR, 0, func(data []byte) { data[19+4*3] = 1 }, noHistogram},
		"too many bins":          {mad.PPHCR, 0, func(data []byte) { data[5] = 200 }, noHistogram},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, func(f *fixture) {
				f.editReply = func(node *sim.Node, reply *mad.Packet) {
					if node.Description == "leaf2" && isRegister(reply, test.id) && reply.Data()[3] == test.group {
						test.edit(reply.Data())
					}
				}
				f.openSource(fabric.Config{})
				for range 3 {
					f.readNextSample()
					f.assertValues("leaf2:1", test.expected)
					f.assertValues("leaf1:1", healthyValues)
				}
				f.assertWarnings("of leaf2: invalid reply")
			})
		})
	}
}

func TestUnmappedChipPortIsUnknown(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.editReply = func(node *sim.Node, reply *mad.Packet) {
			switch data := reply.Data(); {
			case !isRegister(reply, mad.PLIB):
			case node.Description == "leaf1" && data[3] == 2:
				data[3] = 1
			case node.Description == "leaf2":
				mad.HeaderStatus.Put(reply.MAD[:], uint64(mad.StatusNoRegister))
			case node.Description == "leaf3":
				mad.HeaderStatus.Put(reply.MAD[:], uint64(mad.StatusInvalidField))
			}
		}
		f.openSource(fabric.Config{})
		f.readNextSample()
		f.assertValues("leaf1:1", "- - - unreadable")
		f.assertValues("leaf1:2", "- - - unreadable")
		f.assertValues("leaf1:5", healthyValues)
		f.assertValues("leaf2:1", "- - -")
		f.assertValues("leaf3:1", "- - - unreadable")
		f.assertWarnings("leaf2: PLIB is not supported", "leaf1: PLIB maps several",
			"leaf3: the PLIB query was refused")

		f.WithLock(func() { f.editReply = nil })
		for range 6 {
			f.readNextSample()
		}
		f.assertValues("leaf3:1", healthyValues)
	})
}

func TestChipPortsAreMappedAgainAfterSplit(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		splitPort := f.FindPort("leaf1:2")
		peerPort := splitPort.Peer()
		splitPort.Disconnect()
		f.findRegisters("leaf1:2").ChipPort = 0
		f.findRegisters("leaf1:6").ChipPort = 0
		f.openSource(fabric.Config{ShouldIncludeDownSwitchPorts: true})
		f.readNextSample()
		f.WithLock(func() {
			*f.findRegisters("leaf1:2") = sim.PortRegisters{ChipPort: 3, RawBER: 3e-6, MaxSymbolCount: 11}
			sim.ConnectPorts(splitPort, peerPort).Width = 2
		})
		for range 40 { // longer than the interval between two discoveries
			f.readNextSample()
		}
		f.assertValues("leaf1:2", "3e-06 0e+00 11")
		f.assertValues("leaf1:1", healthyValues)

		f.assertValues("leaf1:6", "- - - unreadable")
		f.CountRequests()
		f.readNextSample()
		if actualCount := f.CountRequests()[mad.AttrGeneralInfo]; actualCount != 0 {
			t.Errorf("a port that stays unmapped caused %d GeneralInfo requests, expected 0", actualCount)
		}
	})
}

func TestUnsupportedAddressDoesNotAffectOthers(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		missingChipPort := f.findRegisters("leaf3:1").ChipPort
		f.editReply = func(node *sim.Node, reply *mad.Packet) {
			isUnusedChipPort := isRegister(reply, mad.PLIB) && mad.HeaderStatus.Get(reply.MAD[:]) != 0
			isCounters := isRegister(reply, mad.PPCNT)
			if isUnusedChipPort || isCounters && node.Description == "leaf2" && reply.Data()[3] == 0x23 ||
				isCounters && node.Description == "leaf3" && reply.Data()[1] == missingChipPort {
				mad.HeaderStatus.Put(reply.MAD[:], uint64(mad.StatusNoRegister))
			}
		}
		f.openSource(fabric.Config{})
		f.readNextSample()
		f.assertValues("leaf1:1", healthyValues)
		f.assertValues("leaf2:1", "1e-09 0e+00 -")
		f.assertValues("leaf3:1", "- - -")
		f.assertValues("leaf3:5", healthyValues)
	})
}

func TestInitialTotalAboveLineRateIsUnknown(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.editReply = func(node *sim.Node, reply *mad.Packet) {
			if data := reply.Data(); node.Description == "leaf2" && isRegister(reply, mad.PPCNT) && data[3] == 0x16 {
				binary.BigEndian.PutUint64(data[8:], binary.BigEndian.Uint64(data[8:])/2)
			}
		}
		f.openSource(fabric.Config{})
		f.assertValues("leaf2:1", "- - - unreadable")
		f.assertValues("leaf1:1", "- - -")
	})
}

func TestOnlyAdvertisingNVIDIANodesAreQueried(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.FindNode("node2").Registers = nil
		f.FindNode("node4").DeviceID = 0xcf09 // an aggregation node
		f.ReplyDelay = func(node *sim.Node, reply *mad.Packet) time.Duration {
			if node.Description == "node3" && reply.Attr() == mad.AttrNodeInfo {
				mad.NodeVendorID.Put(reply.Data(), 0x1175)
			}
			isForbidden := node.Description == "node3" || node.Description == "node4" ||
				node.Description == "node2" && reply.Attr() != mad.AttrGeneralInfo
			if reply.Class() == mad.Vendor && isForbidden {
				t.Errorf("%s received attribute %#x", node.Description, reply.Attr())
			}
			return 0
		}
		f.openSource(fabric.Config{})
		f.readNextSample()
		for _, portName := range []string{"node2:1", "node3:1", "node4:1", "leaf2:2"} {
			f.assertValues(portName, "- - -")
		}
		f.assertWarnings("node2: register access is not supported")
		if actual := f.findReport("node2").Firmware; actual != "2.42.0100" {
			t.Errorf("the firmware is %q, expected 2.42.0100", actual)
		}
	})
}

func TestRequestsAreSerialAndRateLimited(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		const latency = 5 * time.Millisecond // the initial PLIB requests take 650 ms
		replyTimes := map[*sim.Node]time.Time{}
		readTimes := map[string]time.Time{}
		f.ReplyDelay = func(node *sim.Node, reply *mad.Packet) time.Duration {
			if reply.Class() == mad.Vendor {
				if time.Now().Before(replyTimes[node]) {
					t.Errorf("%s has two pending requests", node.Description)
				}
				replyTimes[node] = time.Now().Add(latency)
				register := fmt.Sprintf("%s %x %x", node.Description, reply.MAD[16:24], reply.Data()[:8])
				if elapsed := time.Since(readTimes[register]); elapsed < 980*time.Millisecond {
					t.Errorf("%s was read again after %v", register, elapsed)
				}
				readTimes[register] = time.Now()
			}
			return latency
		}
		f.options.Interval = 100 * time.Millisecond
		f.openSource(fabric.Config{ShouldIncludeDownSwitchPorts: true})
		for range 25 {
			f.readNextSample()
			f.readSample(ibstat.ReadDataCounters)
		}
		f.readSample(ibstat.ReadFinal)
		f.readSample(ibstat.ReadFinal)
		f.assertValues("leaf1:1", healthyValues)
		f.readNextSample()
		f.assertValues("leaf1:1", "- - - stale")
		f.assertValues("leaf1:3", "- - - no_cable:unplugged")
		f.assertWarnings()
	})
}

// The test uses the real clock, because synctest's clock does not advance while a goroutine waits for a mutex.
func TestReadersOfOneCacheDoNotOverlap(t *testing.T) {
	const latency = 100 * time.Microsecond
	subnet := sim.NewFatTree(2, 4)
	startTime := time.Now()
	now := func() time.Duration { return time.Since(startTime) }
	for _, node := range subnet.Nodes {
		node.AddRegisters(now)
	}
	newClient := func(hostIndex int) *mad.Client {
		return mad.NewClient(subnet.NewTransport(subnet.Nodes[hostIndex].Ports[1]), mad.Config{})
	}
	discovered, err := topology.Discover(t.Context(), newClient(0), topology.Config{})
	if err != nil {
		t.Fatal(err)
	}
	replyTimes := map[*sim.Node]time.Duration{}
	subnet.ReplyDelay = func(node *sim.Node, _ *mad.Packet) time.Duration {
		if now() < replyTimes[node] {
			t.Errorf("%s has two pending requests", node.Description)
		}
		replyTimes[node] = now() + latency
		return latency
	}
	nodes := new(phy.NodeCache)
	var readGroup sync.WaitGroup
	for hostIndex := range 2 {
		reader := phy.Reader{
			Client: newClient(hostIndex), Nodes: nodes, Request: phy.ReadCables | phy.ReadSensors,
			Now: now, Warn: func(warning error) { t.Error(warning) },
		}
		targets := phy.ListTargets(discovered, slices.Collect(discovered.Ports()))
		readGroup.Go(func() {
			if err := reader.Read(t.Context(), targets); err != nil {
				t.Error(err)
			}
		})
	}
	readGroup.Wait()
}

func TestUnlinkedPortIsNotQueried(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.openSource(fabric.Config{ShouldWatchDownSwitchPorts: true})
		f.CountRequests()
		f.readNextSample()
		if actual := f.CountRequests()[mad.AttrAccessRegister]; actual != 2*topologytest.LinkedPortCount {
			t.Errorf("%d register requests, expected 2 for each linked port", actual)
		}
	})
}

func TestUnresponsiveNodeIsSkippedAndRecovers(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.openSource(fabric.Config{})
		f.WithLock(func() { f.FindNode("leaf2").IgnoredAttr = mad.AttrAccessRegister })
		f.readNextSample()
		startTime := time.Now()
		const sampleCount = 20
		for range sampleCount {
			f.readNextSample()
			f.assertValues("leaf2:5", "- - - unreadable")
			f.assertValues("leaf1:5", healthyValues)
		}
		if delay := time.Since(startTime) - sampleCount*time.Second; delay > 500*time.Millisecond {
			t.Errorf("the retries took %v, expected two timeouts of 200 ms", delay)
		}
		f.WithLock(func() { f.FindNode("leaf2").IgnoredAttr = 0 })
		for range sampleCount {
			f.readNextSample()
		}
		f.assertValues("leaf2:5", healthyValues)
		f.assertWarnings("leaf2: the PPCNT query timed out")
	})
}

func TestReassignedLIDGivesNoOtherNodesValues(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.options.Request.Metrics = []ibstat.Metric{ibstat.PhyRawErrors}
		f.findRegisters("node4:1").RawBER = 1e-6
		f.openSource(fabric.Config{})
		first, second := f.FindPort("node3:1"), f.FindPort("node4:1")
		f.WithLock(func() { first.LID, second.LID = second.LID, first.LID })
		f.readNextSample()
		f.assertValues("node3:1", "- - - timeout")
		for range 10 {
			f.readNextSample()
		}
		f.assertValues("node3:1", "1e-09 0e+00 -")
		f.assertValues("node4:1", "1e-06 0e+00 -")
	})
}

func TestLinkThatGoesDownHasReason(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		isDown := false
		f.FindPort("leaf2:1").Link.IsDown = func() bool { return isDown }
		f.findRegisters("leaf2:1").DownCode = 70
		f.findRegisters("leaf2:1").DownMessage = "Link not healthy, see log"
		f.openSource(fabric.Config{})
		f.WithLock(func() { isDown = true })
		f.readNextSample()
		f.assertValues("leaf2:1", "- - - reason_70:Link_not_healthy__see_log stale,was:ACTIVE")
		f.assertWarnings()
	})
}

func TestSensorsAndCables(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.FindNode("leaf1").Registers.FanRPMs = []uint16{7000, 0}
		f.FindNode("leaf2").Registers.FanRPMs = nil
		f.FindNode("leaf3").Registers.Celsius = -100
		f.findRegisters("leaf1:1").CableSerial = "MT 1"
		f.findRegisters("leaf1:2").CableSerial = "MT\x1b[2J"
		f.openSource(fabric.Config{ShouldReportPhy: true})
		for nodeName, expected := range map[string]string{
			"leaf1": "{58 105 [{1 7000 false} {2 0 true}] true} <nil>",
			"leaf2": "{58 105 [] true} <nil>",
			"node1": "{0 0 [] false} <nil>",
		} {
			report := f.findReport(nodeName)
			if actual := fmt.Sprint(report.Sensors, report.SensorErr); actual != expected {
				t.Errorf("%s: expected %s, actual %s", nodeName, expected, actual)
			}
		}
		if report := f.findReport("leaf3"); report.Sensors.Celsius != 0 || report.SensorErr == nil {
			t.Errorf("expected an error for an implausible temperature, actual %+v", report.Sensors)
		}
		cables := f.findReport("leaf1").Cables
		expected := phy.Cable{Vendor: "NVIDIA", Part: "MFA7U10-H010", Serial: "MT 1"}
		if cables[1] != expected || cables[2] != (phy.Cable{}) {
			t.Errorf("expected %+v and an unknown cable, actual %+v and %+v", expected, cables[1], cables[2])
		}
	})
}

func TestReadContinuesAfterCancellation(t *testing.T) {
	runWithFixture(t, func(f *fixture) {
		f.openSource(fabric.Config{})
		time.Sleep(time.Second)
		ctx, cancel := context.WithCancel(f.Context())
		f.WithLock(func() { f.editReply = func(*sim.Node, *mad.Packet) { cancel() } })
		if _, err := f.source.Read(ctx, ibstat.ReadAll); err == nil {
			t.Error("the canceled Read returned no error")
		}
		f.readNextSample()
		f.assertValues("leaf1:5", healthyValues)
		f.assertWarnings()
	})
}
