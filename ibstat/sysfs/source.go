// Package sysfs reads a host's own ports from /sys/class/infiniband.
//
// A [Source] has four stages. The last runs for every sample, the others only after a change:
//
//  1. It scans the file system for devices and their ports (scan.go).
//  2. Each port is identified: its driver, netdev, GIDs and PCI function (identity_builder*.go).
//  3. It determines which ports share a link (link_resolver.go), and selects the ports to sample (selection.go).
//  4. Each selected port plans which files to read, by the table of package driver (counter_plan.go),
//     and reads them (port_reader.go).
//
// Any read can block indefinitely in a driver. A port's files are therefore read only on the port's own goroutine,
// for which the source waits with a timeout (worker_pool.go).
//
// Kernel source paths that start with core/, hw/ or ulp/ are in Linux's drivers/infiniband/.
package sysfs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/driver"
	"ibtop/ibstat/kernfs"
	"ibtop/ibstat/netlink"
	"ibtop/ibstat/nldev"
)

// A Source samples the RDMA ports in a sysfs. It implements [ibstat.Source].
type Source struct {
	fsys    kernfs.FS
	options ibstat.Options
	pool    workerPool
	// netlinkClient is nil unless UseNetlink was called.
	netlinkClient *nldev.Client
	// hasStarted is set once the first scan has completed.
	hasStarted bool

	scanLimiter    ibstat.RateLimiter
	changeDetector changeDetector
	scanCount      int
	// needsRescan is set while a device must be listed again even without a uevent.
	needsRescan   bool
	deviceEntries []kernfs.DirEntry
	devices       map[kernfs.DirEntry]*device
	workers       []*worker

	// filter is options.Filter, resolved against the devices. The workers share it, so it is replaced, not modified.
	filter *ibstat.Filter
	// needsSelection is set when the links and the selection must be recomputed.
	needsSelection       bool
	isEthernetDefaultSet bool
	isGuest              func() bool

	discoveryErrors []ibstat.DiscoveryError
	// adapterErrors caches the result of findAdaptersWithoutDevice. It is valid if hasScannedPCI is set.
	adapterErrors []ibstat.DiscoveryError
	hasScannedPCI bool

	// planeGroups holds the selected planes of each SMI device whose parent port is not selected.
	planeGroups []ibstat.PlaneGroup

	faultReporter faultReporter
	samples       []*ibstat.Sample
}

// Open returns a source for the ports in fsys. It performs no I/O.
func Open(fsys kernfs.FS, options ibstat.Options) *Source {
	options.Interval = cmp.Or(options.Interval, time.Second)
	s := &Source{
		fsys:           fsys,
		options:        options,
		pool:           newWorkerPool(),
		needsRescan:    true,
		needsSelection: true,
		isGuest:        sync.OnceValue(func() bool { return isGuest(fsys) }),
		faultReporter:  faultReporter{warn: options.Warn},
	}
	s.resolveFilter()
	return s
}

// UseNetlink makes the source read a port's status with one RDMA netlink request, instead of one driver call per file.
// The files remain the fallback. dial must connect to the kernel that provides the source's file system. UseNetlink
// must be called before the first Read.
func (s *Source) UseNetlink(dial netlink.Dialer) { s.netlinkClient = nldev.NewClient(dial) }

// Read implements [ibstat.Source].
func (s *Source) Read(ctx context.Context, mode ibstat.ReadMode) ([]*ibstat.Sample, error) {
	timeout := computeStallTimeout(s.options.Interval)
	if !s.hasStarted {
		timeout = maxStallTimeout // the first read also lists directories and opens files
	}
	s.pool.collectFinished()
	if s.scanLimiter.Allow(s.options.Now(), s.options.Interval, mode) {
		if err := s.rescanDevices(ctx, timeout); err != nil {
			return nil, err
		}
	}
	s.hasStarted = true
	s.selectPorts()

	for _, w := range s.workers {
		if w.isSelected() && w.isIdle() {
			s.pool.startJob(w, job{kind: sampleJob, mode: mode, filter: s.filter, port: w.port})
		}
	}
	if err := s.pool.awaitJobs(ctx, s.workers, timeout); err != nil {
		return nil, err
	}
	s.dropRemovedPorts()
	s.selectPorts()
	samples := s.collectSamples()
	if !mode.IsPartial() {
		s.markRepeatedCounters()
	}
	return samples, nil
}

// rescanDevices detects added and removed devices, and identifies new ports. It waits for them with timeout.
func (s *Source) rescanDevices(ctx context.Context, timeout time.Duration) error {
	isScanDue := s.changeDetector.checkForChange(s.fsys)
	if isScanDue || s.needsRescan {
		if err := s.scanDevices(); err != nil && !s.hasStarted {
			return fmt.Errorf("cannot list %s: %w", kernfs.RDMAClassDir, err)
		}
	}
	for _, w := range s.workers {
		if w.pendingIdentifyCount > 0 && w.isIdle() {
			w.pendingIdentifyCount--
			s.pool.startJob(w, job{kind: identifyJob, filter: s.filter})
		}
	}
	return s.pool.awaitJobs(ctx, s.workers, timeout)
}

// dropRemovedPorts scans immediately if a file has started to fail,
// so that the ports of a removed device are reported as gone and not as unreadable.
func (s *Source) dropRemovedPorts() {
	needsScan := false
	for _, w := range s.workers {
		if w.isIdle() && w.reader.files.hasNewFailure {
			w.reader.files.hasNewFailure = false
			w.device.pendingListCount = max(w.device.pendingListCount, 1)
			needsScan = true
		}
	}
	if needsScan {
		_ = s.scanDevices() // if the scan fails, the ports remain and are reported as unreadable
	}
}

// collectSamples returns the samples of the selected ports. A port whose job is still running is stalled.
func (s *Source) collectSamples() []*ibstat.Sample {
	s.samples = s.samples[:0]
	for _, w := range s.workers {
		hasNewSample := w.hasNewSample
		w.hasNewSample = false
		w.sample.Port = w.port
		switch {
		case !w.isSelected():
			continue
		case !hasNewSample && w.isIdle():
			continue // the port was found after this sample's jobs had started
		case !hasNewSample:
			w.sample.Clear()
			w.sample.Status = ibstat.Status{}
			w.sample.Faults = ibstat.Stalled
			w.sample.MarkMissing(s.options.Request.Metrics...)
		}
		// The counters of an NVLink management port can fail on a healthy host (prometheus/node_exporter#3265).
		if cause := w.sample.FaultCause(); cause != nil && !w.hasReportedFault && !w.port.IsExcludedByDefault() {
			w.hasReportedFault = true
			s.faultReporter.reportCause(w.port.Name, cause)
		}
		s.samples = append(s.samples, &w.sample)
	}
	return s.samples
}

// Ports implements [ibstat.Source].
func (s *Source) Ports() []*ibstat.Port {
	ports := make([]*ibstat.Port, len(s.workers))
	for i, w := range s.workers {
		ports[i] = w.port
	}
	return ports
}

// DiscoveryErrors implements [ibstat.Source].
func (s *Source) DiscoveryErrors() []ibstat.DiscoveryError { return s.discoveryErrors }

// Close implements [ibstat.Source]. It does not block: a port's files are closed when its current read returns.
func (s *Source) Close() error {
	s.pool.discardResults()
	for _, w := range s.workers {
		w.stop()
	}
	if s.netlinkClient != nil {
		s.netlinkClient.Close()
	}
	return nil
}

// ListMetrics returns a metric for each file in the hw_counters/ of the selected ports, and their driver.CarrierMetric,
// sorted by file name. It must be called after Read.
func (s *Source) ListMetrics() []ibstat.MetricInfo {
	var metrics []ibstat.MetricInfo
	for _, w := range s.workers {
		if w.isSelected() {
			layout := readCounterLayout(w.reader.location, ownsDeviceCounters(w.port, w.identity))
			metrics = append(metrics, layout.listDriverMetrics(w.identity.driver)...)
			if w.identity.needsCarrierMetric() && w.identity.listCarrierNetdevs(s.fsys) != nil {
				metrics = append(metrics, driver.CarrierMetric)
			}
		}
	}
	slices.SortStableFunc(metrics, compareFileNames)
	return slices.CompactFunc(metrics, func(a, b ibstat.MetricInfo) bool { return a.Key == b.Key })
}
