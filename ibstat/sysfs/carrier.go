package sysfs

import (
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"ibtop/ibstat"
	"ibtop/ibstat/driver"
	"ibtop/ibstat/kernfs"
)

// needsCarrierMetric reports whether the port has driver.CarrierMetric, provided that it has carrier netdevs.
func (id *identity) needsCarrierMetric() bool { return id.driver.IsMlx5() && !id.hasOwnPlanes() }

func (id *identity) hasOwnPlanes() bool { return id.port.HasPlanes() && !id.port.IsVirtual() }

// listCarrierNetdevs returns the netdevs in fsys that count the carrier losses of the port's link, or nil.
func (id *identity) listCarrierNetdevs(fsys kernfs.FS) []string {
	if id.port.LinkLayer != ibstat.Ethernet || id.port.Role == ibstat.RoleRepresentor || id.linkNetdev == "" {
		return nil
	}
	netdevs := []string{id.linkNetdev}
	if len(id.members.netdevs) > 0 {
		netdevs = id.members.netdevs // a bond keeps its carrier while any member has one
	}
	lacksCounter := func(netdev string) bool { return !hasNetdevEntry(fsys, netdev, driver.CarrierLossFileName) }
	if slices.ContainsFunc(netdevs, lacksCounter) {
		return nil
	}
	return netdevs
}

// findCarrierNetdevs selects the netdevs whose carrier losses are the port's LinkDowned. It selects none if the driver
// has that counter, unless the port has planes, of which that counter covers only the function's own.
func (d *identityBuilder) findCarrierNetdevs() {
	layout := d.getLayout()
	mayHaveDriverCounter := d.needsCarrierMetric() || layout.listErr != nil ||
		len(layout.listSources(ibstat.LinkDowned, d.identity)) > 0
	if mayHaveDriverCounter && !d.hasOwnPlanes() {
		return
	}
	d.carrierNetdevs = d.listCarrierNetdevs(d.fsys)
	d.port.CountsCarrierLosses = d.carrierNetdevs != nil
	d.port.IsNetdevUnused = d.port.CountsCarrierLosses && !slices.ContainsFunc(d.carrierNetdevs, d.isNetdevUsed)
}

// hasNetdevEntry reports whether the directory of netdev in fsys has a file or a directory called name.
func hasNetdevEntry(fsys kernfs.FS, netdev, name string) bool {
	names, _ := kernfs.ListNames(fsys, path.Dir(kernfs.NetdevPath(netdev, name))) // on failure there are no names
	return slices.Contains(names, name)
}

// isNetdevUsed reports whether netdev has had a carrier, and is not administratively down.
func (d *identityBuilder) isNetdevUsed(netdev string) bool {
	upCount, _ := ibstat.ParseNumber(kernfs.ReadText(d.fsys, kernfs.NetdevPath(netdev, "carrier_up_count")))
	flags, hasFlags := ibstat.ParseNumber(kernfs.ReadText(d.fsys, kernfs.NetdevPath(netdev, "flags")))
	return upCount > 0 && (!hasFlags || flags&unix.IFF_UP != 0)
}

// addCarrierMetric plans driver.CarrierMetric, if it is requested and the port with the identity id has it.
func (r *counterReader) addCarrierMetric(id *identity) {
	request := &r.options.Request
	table := r.options.Metrics
	isCarrierMetric := func(metric ibstat.Metric) bool { return table.Info(metric).Key == driver.CarrierMetric.Key }
	if !id.needsCarrierMetric() || !request.DriverErrors && !slices.ContainsFunc(request.Metrics, isCarrierMetric) {
		return
	}
	if netdevs := id.listCarrierNetdevs(r.files.fsys); netdevs != nil {
		r.planCarrierReads(table.Add(driver.CarrierMetric), netdevs)
	}
}

// planCarrierReads plans metric as the sum of the carrier losses of netdevs. If other netdevs were planned before,
// metric starts a new generation.
func (r *counterReader) planCarrierReads(metric ibstat.Metric, netdevs []string) {
	if len(netdevs) == 0 || slices.Equal(netdevs, r.carrierNetdevs) {
		return
	}
	r.carrierNetdevs = netdevs
	var source sourceSpec
	for _, netdev := range netdevs {
		filePath := kernfs.NetdevPath(netdev, driver.CarrierLossFileName)
		source = append(source, fileSpec{path: filePath, spec: *ibstat.PlainCounter.Spec()})
	}
	var generation uint8
	isSameMetric := func(m metricReader) bool { return m.metric == metric }
	if i := slices.IndexFunc(r.metrics, isSameMetric); i >= 0 {
		generation = r.metrics[i].generation + 1
		r.metrics = slices.Delete(r.metrics, i, i+1)
	}
	r.addMetric(metric, source)
	r.metrics[len(r.metrics)-1].generation = generation
}
