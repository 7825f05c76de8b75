package sysfs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ibtop/ibstat"
	"ibtop/ibstat/driver"
	"ibtop/ibstat/kernfs"
)

// maxCageCount is the number of cable cages of a multi-plane adapter. It has at most that many independent ports,
// unless its cables are split.
const maxCageCount = 2

// detectMembers finds the bond or the planes of the Ethernet port of a physical function.
func (d *identityBuilder) detectMembers() {
	if isBonded := d.detectBond(); isBonded || !d.driver.IsMlx5() {
		return
	}
	// A device whose own port has GIDs is that of an ordinary port, even if the other functions have no device.
	if d.hasGIDNetdev && !d.isSwitchdev {
		return
	}
	// In multiport e-switch mode, the functions of all planes share one RDMA device (hw/mlx5/ib_rep.c,
	// mlx5_ib_vport_rep_load).
	functionDirs := d.listPhysicalFunctionDirs()
	if len(functionDirs) < 2 || d.hasOtherRDMADevice(functionDirs) {
		return
	}
	planes := d.findPlanes(functionDirs)
	if len(planes.netdevs) > 1 && (d.canHavePlanes() || d.haveSameSwitchID(planes.netdevs)) {
		d.members = planes
	}
}

// detectBond sets the members of the port's bond, and reports whether the port's netdev is a bond or a member of one.
// A port that has only one cable of an 802.3ad bond gets that member, because it too must be in the aggregator.
func (d *identityBuilder) detectBond() (isBonded bool) {
	if d.linkNetdev == "" {
		return false
	}
	master := kernfs.ReadLinkBase(d.fsys, kernfs.NetdevPath(d.linkNetdev, "master"))
	bond := cmp.Or(master, d.linkNetdev)
	membersPath := kernfs.NetdevPath(bond, "bonding/slaves")
	membersText := kernfs.ReadText(d.fsys, membersPath)
	if membersText == "" {
		return false
	}
	d.netdevFiles = append(d.netdevFiles, netdevFile{path: membersPath, text: membersText})
	members := memberSet{kind: bondMembers, netdevs: strings.Fields(membersText)}
	slices.SortFunc(members.netdevs, ibstat.CompareNames)
	if strings.HasPrefix(kernfs.ReadText(d.fsys, kernfs.NetdevPath(bond, "bonding/mode")), "802.3ad") {
		members.kind = lacpMembers
	}

	ownMember, spansAllMembers := d.findOwnMember(members.netdevs)
	// In switchdev mode the device of a bond has no GID that names the bond. Any other port on a member is confined to
	// that member.
	isSwitchdevBond := d.isSwitchdev || d.driver.IsMlx5() && !d.hasGIDNetdev || strings.Contains(d.deviceName, "bond")
	if master != "" && (!spansAllMembers || !isSwitchdevBond) {
		ownMember = d.linkNetdev
		spansAllMembers = false
	}
	switch {
	case spansAllMembers:
		members.bond = bond
	case ownMember != "" && members.kind == lacpMembers:
		members.netdevs = []string{ownMember}
	default:
		members = memberSet{}
	}
	for _, netdev := range members.netdevs {
		members.functions = append(members.functions, kernfs.ReadLinkBase(d.fsys, kernfs.NetdevPath(netdev, "device")))
	}
	d.members = members
	d.linkNetdev = cmp.Or(members.bond, ownMember, d.linkNetdev)
	return true
}

// findOwnMember returns the element of members, the netdevs of a bond, that belongs to this port, or "".
// spansAllMembers is false if a member has another RDMA port, as on a card that does not merge its ports. The GIDs of
// such ports still name the bond.
func (d *identityBuilder) findOwnMember(members []string) (ownMember string, spansAllMembers bool) {
	spansAllMembers = true
	for _, member := range members {
		deviceNames := kernfs.ListSortedNames(d.fsys, kernfs.NetdevPath(member, "device/infiniband"))
		indexText := kernfs.ReadText(d.fsys, kernfs.NetdevPath(member, "dev_port"))
		portIndex, _ := ibstat.ParseNumber(indexText)
		// The ports of a switchdev device are vports, to which dev_port does not refer.
		isOtherPort := !d.isSwitchdev && int(portIndex) != d.portNumber-1 && int(portIndex) < d.devicePortCount
		switch {
		case len(deviceNames) == 0:
		case isOtherPort || !slices.Contains(deviceNames, d.deviceName):
			spansAllMembers = false
		default:
			ownMember = member
		}
	}
	return ownMember, spansAllMembers
}

// inheritMembers gives the Ethernet port of a virtual function or a sub-function the bond or the planes of its
// physical function. Such a port states the rate of one member, and uses all of them
// (drivers/net/ethernet/mellanox/mlx5/core/lag/lag.c; meta-pytorch/torchcomms#3630).
func (d *identityBuilder) inheritMembers() {
	functionDirs := d.listPhysicalFunctionDirs()
	// The functions of a bond or of planes have one device, which can be that of another function than the parent.
	for _, dir := range functionDirs {
		for _, deviceName := range kernfs.ListSortedNames(d.fsys, dir+"/infiniband") {
			parent := newIdentityBuilder(newLocation(d.fsys, deviceName, "1", 1))
			members := parent.findSpannedMembers()
			if slices.Contains(members.functions, d.physicalFunction) {
				d.members = members
				d.linkNetdev = cmp.Or(members.bond, d.linkNetdev)
				d.netdevFiles = append(d.netdevFiles, parent.netdevFiles...)
				return
			}
			if path.Base(dir) == d.physicalFunction && parent.isOnlyParentOfPlanes(functionDirs) {
				d.members = d.findPlanes(functionDirs)
				return
			}
		}
	}
}

// findSpannedMembers identifies the first port of a physical function as far as necessary, and returns its planes, or
// its bond if it spans all members.
func (d *identityBuilder) findSpannedMembers() memberSet {
	d.readLinkLayer()
	if d.port.LinkLayer != ibstat.Ethernet {
		return memberSet{}
	}
	d.detectDriver()
	d.readAddresses()
	d.physicalFunction = d.port.Node.Adapter.PCIAddress
	if d.isSwitchdev {
		d.linkNetdev = d.findSwitchdevNetdev()
	}
	d.detectMembers()
	if d.members.kind != planeMembers && d.members.bond == "" {
		return memberSet{}
	}
	return d.members
}

// isOnlyParentOfPlanes reports whether functionDirs are the planes of a multi-plane adapter on which only this port's
// function has virtual functions. If each function had its own, each would be a separate link. So would two functions
// that have an RDMA device each.
func (d *identityBuilder) isOnlyParentOfPlanes(functionDirs []string) bool {
	isOtherParent := func(dir string) bool {
		return path.Base(dir) != d.physicalFunction && d.fsys.ReadLink(dir+"/virtfn0") != ""
	}
	if len(functionDirs) < 2 || len(functionDirs) <= maxCageCount && d.hasOtherRDMADevice(functionDirs) {
		return false
	}
	return d.canHavePlanes() && !slices.ContainsFunc(functionDirs, isOtherParent) &&
		len(d.findPlanes(functionDirs).netdevs) == len(functionDirs)
}

func (d *identityBuilder) canHavePlanes() bool {
	return driver.IsMultiPlaneModel(d.readDeviceFile("hca_type"))
}

// findPlanes returns a plane for each of functionDirs that has the netdev of a cable.
func (d *identityBuilder) findPlanes(functionDirs []string) memberSet {
	planes := memberSet{kind: planeMembers}
	for _, dir := range functionDirs {
		if netdev := d.findCableNetdev(dir + "/net"); netdev != "" {
			planes.netdevs = append(planes.netdevs, netdev)
			planes.functions = append(planes.functions, path.Base(dir))
		}
	}
	return planes
}

// listPhysicalFunctionDirs returns the directories of all physical functions of the port's PCI device.
func (d *identityBuilder) listPhysicalFunctionDirs() (dirs []string) {
	functionDir := d.findFunctionDir()
	pciDevice, _, isOnPCI := strings.Cut(d.physicalFunction, ".")
	if functionDir == "" || !isOnPCI {
		return nil
	}
	bridgeDir := path.Dir(functionDir)
	for _, name := range kernfs.ListSortedNames(d.fsys, bridgeDir) {
		dir := bridgeDir + "/" + name
		if strings.HasPrefix(name, pciDevice+".") && isPCIFunctionDir(dir) && d.fsys.ReadLink(dir+"/physfn") == "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// hasOtherRDMADevice reports whether one of functionDirs, other than the port's physical function, has an RDMA device,
// in any network namespace.
func (d *identityBuilder) hasOtherRDMADevice(functionDirs []string) bool {
	return slices.ContainsFunc(functionDirs, func(dir string) bool {
		_, err := d.fsys.ReadDir(dir+"/infiniband", nil)
		return path.Base(dir) != d.physicalFunction && !kernfs.IsNotExist(err)
	})
}

// haveSameSwitchID reports whether all of netdevs are ports of one embedded switch.
func (d *identityBuilder) haveSameSwitchID(netdevs []string) bool {
	var switchIDs []string
	for _, netdev := range netdevs {
		switchIDs = append(switchIDs, kernfs.ReadText(d.fsys, kernfs.NetdevPath(netdev, "phys_switch_id")))
	}
	return len(slices.Compact(switchIDs)) == 1 && switchIDs[0] != ""
}
