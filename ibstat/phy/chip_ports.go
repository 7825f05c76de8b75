package phy

import (
	"ibtop/ibstat"
	"ibtop/ibstat/mad"
)

// The highest chip port numbers (MlxlinkCommander::maxLocalPort in mstflint). Older switches have fewer ports.
const (
	quantum2DeviceID    = 0xd2f2
	quantum2MaxChipPort = 130
	quantum3MaxChipPort = 148
)

// findChipPort returns the chip's number of port.
func (q *nodeQuery) findChipPort(port Port) (uint8, error) {
	if !q.Node.IsSwitch() {
		// mlxlink addresses each PCI function of an adapter as chip port 1. The numbering of further ports is unknown.
		if port.Number != 1 {
			return 0, newUnsupportedError("a port above 1 of an adapter")
		}
		return 1, nil
	}
	if q.node.chipPorts == nil {
		if err := q.readChipPorts(); err != nil {
			return 0, err
		}
	}
	chipPort, isMapped := q.node.chipPorts[int(port.Number)]
	switch {
	case len(q.node.chipPorts) == 0:
		return 0, q.node.chipPortErr
	case !isMapped && (port.Sample.Status.State == ibstat.Down || int(port.Number) == q.Node.PortCount):
		// The second half of a connector that is not split is down. The last port may lead to an aggregation node.
		return 0, errUnusedPort
	case !isMapped:
		return 0, errUnmappedPort
	case chipPort == 0:
		return 0, errAmbiguousPort
	}
	return chipPort, nil
}

// updateLinkedPorts records which ports of a switch have a link. It reports whether a link has come up on a port that
// has no chip port, as the second half of a connector has before it is split.
func (q *nodeQuery) updateLinkedPorts() (hasNewUnmappedLink bool) {
	if !q.Node.IsSwitch() {
		return false
	}
	for _, port := range q.Ports {
		isLinked := port.Sample.Status.State > ibstat.Down
		_, isMapped := q.node.chipPorts[int(port.Number)]
		hasNewUnmappedLink = hasNewUnmappedLink || isLinked && !isMapped && !q.node.wasLinked[port.Number]
		storeEntry(&q.node.wasLinked, port.Number, isLinked)
	}
	return hasNewUnmappedLink && len(q.node.chipPorts) > 0
}

// readChipPorts reads PLIB for every possible chip port of a switch, as MlxlinkCommander::labelToIBLocalPort in
// mstflint does. An InfiniBand port that several chip ports report is mapped to 0, because it is ambiguous.
func (q *nodeQuery) readChipPorts() error {
	maxChipPort := uint8(quantum2MaxChipPort)
	if q.Node.DeviceID > quantum2DeviceID {
		maxChipPort = quantum3MaxChipPort
	}
	chipPorts := map[int]uint8{}
	var firstErr error
	for chipPort := uint8(1); chipPort <= maxChipPort; chipPort++ {
		data, err := q.readRegister(mad.RegisterAddress{ID: mad.PLIB, ChipPort: chipPort})
		switch {
		case q.abortErr != nil:
			return err
		case err == nil:
			portNumber := int(infiniBandPortField.Get(data))
			if _, isDuplicate := chipPorts[portNumber]; isDuplicate {
				chipPorts[portNumber] = 0
			} else {
				chipPorts[portNumber] = chipPort
			}
		case firstErr == nil: // a switch refuses the chip ports that it does not use
			firstErr = err
		}
	}
	if len(chipPorts) == 0 && isFault(firstErr) {
		q.abortErr = firstErr // the cause may be temporary, so the node is queried again after a delay
		return firstErr
	}
	q.node.chipPorts = chipPorts
	q.node.chipPortErr = firstErr
	return nil
}
