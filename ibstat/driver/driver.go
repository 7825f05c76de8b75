// Package driver describes each RDMA driver: the rules that detect the driver, the files in hw_counters/ that map to
// built-in counters, the files that count errors, and the driver's quirks. The package performs no I/O.
//
// The table is in table.go. Source paths that start with core/, hw/ or sw/ are in Linux's drivers/infiniband/.
package driver

import "ibtop/ibstat"

// A Driver is a row of the driver table. It must not be modified.
//
// A name in hw_counters/ has the same meaning in every driver, so the counter mappings, error classes and gauges
// of all rows also apply to a driver that is not detected. Only the quirks depend on detection.
type Driver struct {
	Name string

	// modules matches the kernel module that the device is bound to.
	modules patternList
	// deviceFileValues matches the content of the device's file deviceFile.
	deviceFile       string
	deviceFileValues patternList
	// signatureCounters are names in hw_counters/ that are characteristic of the driver.
	signatureCounters []string

	// mappings gives the files in hw_counters/ for each built-in counter, in order of preference.
	mappings mappingsByMetric
	// errorCounters classifies the names in hw_counters/ that count errors. It omits the sums of other files.
	errorCounters patternsByClass
	// gauges matches the names in hw_counters/ whose values can decrease.
	gauges patternList

	// The remaining fields are quirks.

	// duplicates maps a name in hw_counters/ to another name that, if present, counts the same events.
	duplicates map[string]string
	// counterSpecs describes the files in hw_counters/ that are not plain 64-bit counters. The first match applies.
	counterSpecs []counterSpecRule
	// IsAllOnesAbsent is set if 2^64-1 in hw_counters/ marks a value that the driver does not have.
	IsAllOnesAbsent bool
	// unusableFiles holds the files in counters/ that are constant, or are truncated copies of other counters.
	unusableFiles ibstat.CounterSet
	// unusableVirtualFiles holds the files in counters/ that are unusable only on Ethernet ports and virtual functions.
	unusableVirtualFiles ibstat.CounterSet
	// RoutineErrors holds the standard error counters that increase in normal operation.
	RoutineErrors ibstat.CounterSet
	// flitBytes is the unit of the data counters in counters/, or 0 for the standard 4-byte word.
	flitBytes uint8
	// LaneGbps has the true data rate of a lane for each speed that the driver mislabels.
	LaneGbps map[ibstat.Speed]float64

	CounterSupport CounterSupport
	// IsSoftware is set if the device is implemented on top of a netdev, and is not a function of the netdev's card.
	IsSoftware bool
	IsOmniPath bool
}

// CounterSupport specifies whether a driver provides counter files.
type CounterSupport uint8

// The levels of counter support.
const (
	CountersAlways   CounterSupport = iota
	CountersOptional                // counter files exist only with some kernel versions or chips
	CountersNever
)

// A counterSpecRule gives the spec, without its Scale, of the files in hw_counters/ that match names.
type counterSpecRule struct {
	names patternList
	spec  ibstat.CounterSpec
}

// FindCounterSpec returns the spec, without its Scale, of the file in hw_counters/ with the normalized name.
func (d *Driver) FindCounterSpec(name string) ibstat.CounterSpec {
	for _, rule := range d.counterSpecs {
		if rule.names.match(name) {
			return rule.spec
		}
	}
	return ibstat.CounterSpec{Width: 64}
}

// IsStandardFileUsable reports whether the file for counter in counters/ holds a true count. isEthernetOrVirtual is
// true if the port is an Ethernet port or belongs to a virtual function.
func (d *Driver) IsStandardFileUsable(counter ibstat.Metric, isEthernetOrVirtual bool) bool {
	if isEthernetOrVirtual && d.unusableVirtualFiles.Has(counter) {
		return false
	}
	return !d.unusableFiles.Has(counter)
}

// GetStandardScale returns the factor from a value of counter in counters/ or counters_ext/ to the counter's unit.
func (d *Driver) GetStandardScale(counter ibstat.Metric) uint8 {
	if ibstat.DataCounters.Has(counter) {
		return max(wordBytes, d.flitBytes)
	}
	return 1
}

// DescribeCounter returns the metric for the file fileName in a port's hw_counters/.
// hasCounter reports whether the port has a file with a normalized name.
func (d *Driver) DescribeCounter(fileName string, hasCounter func(name string) bool) ibstat.MetricInfo {
	if fileName == CarrierMetric.File { // a log has it under the key of a file in hw_counters/
		return CarrierMetric
	}
	sanitizedName := ibstat.SanitizeName(fileName)
	info := ibstat.MetricInfo{
		Key: "hw_" + sanitizedName, Heading: sanitizedName, Group: ibstat.Driver,
		File: fileName, Source: "hw_counters/" + fileName, Description: "A driver-specific counter.",
	}
	name := NormalizeCounterName(fileName)
	kind := lookUpCounterKind(name)
	original, isDuplicate := d.duplicates[name]
	switch {
	case kind.isGauge:
		info.Type = ibstat.Gauge
		info.Description = "A driver-specific gauge, which can decrease."
	case isDuplicate && hasCounter(original):
		info.Description = "Errors that are also counted by hw_" + original + " and related counters."
	case kind.errorClass != nil:
		info.ErrorKind = kind.errorClass.kind
		info.Description = kind.errorClass.description
		info.Advice = kind.errorClass.advice
	}
	return info
}

// IsMlx5 reports whether d is the row of mlx5, the only driver with Socket Direct and NVLink management ports.
func (d *Driver) IsMlx5() bool { return d.Name == "mlx5" }

// IsUnknownModule reports whether the table lacks module, the kernel module of a device that was detected as d. If so,
// d is Unknown or was selected only by the device's files or counter names.
func (d *Driver) IsUnknownModule(module string) bool {
	// A row without module patterns describes a driver, such as rxe, whose devices use a card that is bound to another
	// driver's module.
	hasOwnModule := d == Unknown || d.modules != nil
	return module != "" && hasOwnModule && !d.modules.match(module)
}
