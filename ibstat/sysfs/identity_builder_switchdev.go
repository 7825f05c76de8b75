package sysfs

import (
	"ibtop/ibstat"
	"ibtop/ibstat/kernfs"
)

// maxSwitchCount is the highest number of embedded switches that share one RDMA device: one for each PCI function.
const maxSwitchCount = 8

// uplinkPortName matches the phys_port_name of a cable's netdev. That of a representor starts with "pf" or "c"
// (net/devlink/port.c, __devlink_port_phys_port_name_get).
const uplinkPortName = ibstat.Glob("p[0-9]*")

// An uplinkEvidence is the reason to classify a port of a switchdev device as the one that represents its link.
// A stronger reason has a greater value.
type uplinkEvidence uint8

const (
	noEvidence         uplinkEvidence = iota
	portNumberEvidence                // the driver's numbering, which the port's state does not contradict
	netdevEvidence                    // the port's GIDs name the uplink's netdev, or the port stands for all planes
)

// detectSwitchdevRole sets the role of a port of an mlx5 device in switchdev mode, as far as that port shows it.
// [linkResolver.markUplinks] then leaves one uplink on each device.
//
// Linux numbers the ports by vport: the physical function, its representors, and last the uplink
// (drivers/net/ethernet/mellanox/mlx5/core/eswitch.c, mlx5_esw_vports_init). The ports of further embedded switches
// follow, with their uplinks if they are planes, and without them in a bond (hw/mlx5/ib_rep.c, mlx5_ib_vport_rep_load).
func (d *identityBuilder) detectSwitchdevRole() {
	d.port.Role = ibstat.RoleRepresentor
	isRepresentor := d.hasGIDNetdev && d.isRepresentorNetdev(d.linkNetdev)
	if isRepresentor || !d.hasGIDNetdev && !d.canBeUplink() {
		return
	}
	ownNetdev := d.linkNetdev
	uplinkNetdev := d.findSwitchdevNetdev()
	d.linkNetdev = uplinkNetdev
	d.detectMembers()
	switchPortCount := d.countPortsPerSwitch(max(1, len(d.members.netdevs)))
	hasPlanes := d.members.kind == planeMembers

	switch {
	case hasPlanes && d.isFirstPort(), !hasPlanes && d.hasGIDNetdev:
		d.uplinkEvidence = netdevEvidence
	case hasPlanes && d.portNumber%switchPortCount == 0:
		d.port.Role = ibstat.RolePlane
		ownNetdev = d.members.netdevs[d.portNumber/switchPortCount-1]
	case !hasPlanes && d.portNumber == d.selectUplinkNumber(switchPortCount):
		d.uplinkEvidence = portNumberEvidence
	}
	if d.uplinkEvidence == noEvidence {
		d.members = memberSet{}
		d.linkNetdev = ownNetdev
		d.port.Netdev = ibstat.SanitizeName(ownNetdev)
		return
	}
	d.port.Role = ibstat.RolePhysical
	d.port.Netdev = ibstat.SanitizeName(uplinkNetdev)
}

// countPortsPerSwitch returns the number of vports of each embedded switch, if the device has switchCount of them.
func (d *identityBuilder) countPortsPerSwitch(switchCount int) int {
	return (d.devicePortCount + switchCount - 1) / switchCount
}

// canBeUplink reports whether an uplink can have the port's number, so that most representors need no netdev search.
func (d *identityBuilder) canBeUplink() bool {
	for switchCount := 1; switchCount <= maxSwitchCount; switchCount++ {
		if d.portNumber%d.countPortsPerSwitch(switchCount) == 0 {
			return true
		}
	}
	return d.isFirstPort()
}

// selectUplinkNumber returns the number of the uplink's port on a device whose first embedded switch has
// switchPortCount ports. That is the last of these ports, unless the carrier of the uplink's netdev contradicts its
// state, because a vendor's driver can number the ports differently.
func (d *identityBuilder) selectUplinkNumber(switchPortCount int) int {
	readNetdevFile := func(name string) string { return kernfs.ReadText(d.fsys, kernfs.NetdevPath(d.linkNetdev, name)) }
	isUplinkDown := d.linkNetdev != "" && (readNetdevFile("carrier") == "0" || readNetdevFile("operstate") == "down")
	for _, portNumber := range []int{switchPortCount, d.devicePortCount, 1} {
		state := ibstat.State(d.locateSibling(portNumber).ReadStatusNumber("state"))
		if (state == ibstat.Down) == isUplinkDown {
			return portNumber
		}
	}
	return switchPortCount
}

// findSwitchdevNetdev returns the netdev that the port's GIDs name, or else that of its function's uplink, or "".
func (d *identityBuilder) findSwitchdevNetdev() string {
	if d.hasGIDNetdev {
		return d.linkNetdev
	}
	d.watchNetDir()
	return d.findCableNetdev(d.netDir)
}

// findCableNetdev returns the netdev in netDir, the net/ of a physical function, that is not a representor, or "".
func (d *identityBuilder) findCableNetdev(netDir string) string {
	for _, netdev := range kernfs.ListSortedNames(d.fsys, netDir) {
		if !d.isRepresentorNetdev(netdev) {
			return netdev
		}
	}
	return ""
}

func (d *identityBuilder) isRepresentorNetdev(netdev string) bool {
	portName := kernfs.ReadText(d.fsys, kernfs.NetdevPath(netdev, "phys_port_name"))
	return portName != "" && !uplinkPortName.Match(portName)
}
