package driver

import "ibtop/ibstat"

// CarrierLossFileName is the number of times that a netdev has lost its carrier (net/sched/sch_generic.c,
// netif_carrier_off). It replaces link_downed for the drivers that lack that counter, such as ionic and bnxt_re
// (ROCm/device-metrics-exporter#393).
const CarrierLossFileName = "carrier_down_count"

// CarrierMetric reports the carrier losses of an mlx5 Ethernet port beside its link_downed, which the driver reads
// from the InfiniBand counters of the physical port (hw/mlx5/mad.c, process_pma_cmd). Those need not count on Ethernet,
// and cover only one member of a bond.
var CarrierMetric = ibstat.MetricInfo{
	Key: "hw_" + CarrierLossFileName, Heading: CarrierLossFileName, Group: ibstat.Driver, Scope: ibstat.LinkScope,
	Unit: "events", ErrorKind: ibstat.Failure, CountsLinkDrops: true,
	File: CarrierLossFileName, Source: "the netdev's " + CarrierLossFileName,
	Description: "Times that the netdev, or a member of its bond, lost its carrier.",
	Advice:      ibstat.LinkDowned.Info().Advice,
}
