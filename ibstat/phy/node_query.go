package phy

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/mad"
)

// maxQueryDuration bounds the time by which one slow node can delay a sample. It allows 25 ms for each of the 400
// requests that the first query of a large switch needs.
const maxQueryDuration = 10 * time.Second

// A nodeQuery reads the requested values of one node, in one call of [Reader.Read].
type nodeQuery struct {
	Target
	reader    *Reader
	node      *nodeState
	exchange  exchange
	startTime time.Duration
	// isInitial is set if the query includes the requests that are sent only once, such as those for PLIB.
	isInitial bool

	// abortErr, once it is set, is the result of every further request, which is then not sent.
	abortErr error
	// err is the first fault of the query or, if there is none, its first other error.
	err error
}

func newNodeQuery(reader *Reader, target Target) *nodeQuery {
	query := &nodeQuery{Target: target, reader: reader, node: reader.Nodes.ensureNode(target.Node.GUID)}
	query.exchange.run = query.readNode
	return query
}

// readNode reads all requested values. It runs as the coroutine of q.exchange.
func (q *nodeQuery) readNode() {
	isSkipped := q.abortErr != nil
	q.startTime = q.reader.Now()
	q.node.DeviceID = q.Node.DeviceID
	hasNewUnmappedLink := q.updateLinkedPorts()
	if hasNewUnmappedLink || q.node.portCount != q.Node.PortCount { // a switch's ports are now split differently
		q.node.invalidateInfo()
	}
	if !q.node.hasGeneralInfo {
		q.readGeneralInfo()
	}
	if q.reader.Request.HasAny(ReadSensors) && q.Node.IsSwitch() && q.startTime >= q.node.nextSensorTime {
		q.node.nextSensorTime = q.startTime + minReadInterval
		q.node.SensorErr = q.recordError(q.readSensors())
	}
	for _, port := range q.Ports {
		q.readPort(port)
	}
	if !isSkipped && !errors.Is(q.abortErr, errCanceled) {
		q.node.recordAccess(q.abortErr, q.reader.Now())
	}
}

// readPort reads the requested values of port, and records a fault in its sample and in the node's report.
func (q *nodeQuery) readPort(port Port) {
	if !hasPhysicalLayer(&q.Node.Ports[port.Number]) {
		return
	}
	request := q.reader.Request
	var counterErr, reasonErr, cableErr error
	if request.HasAny(ReadBitCounts | ReadHistogram) {
		counterErr = q.recordError(q.readCounters(port))
	}
	if request.HasAny(ReadDownReasons) {
		reasonErr = q.recordError(q.readDownReason(port))
	}
	if _, hasCable := q.node.Cables[int(port.Number)]; request.HasAny(ReadCables) && !hasCable {
		cableErr = q.recordError(q.readCable(port))
	}
	if metricErr := cmp.Or(counterErr, reasonErr); metricErr != nil {
		port.Sample.Faults |= ibstat.RegistersUnreadable
		port.Sample.SetFaultCause(metricErr)
	}
	delete(q.node.PortErrors, int(port.Number))
	if err := cmp.Or(counterErr, reasonErr, cableErr); err != nil {
		storeEntry(&q.node.PortErrors, int(port.Number), err)
	}
}

// recordError updates q.err with err, which may be nil. It returns err if that is a fault, and nil otherwise.
func (q *nodeQuery) recordError(err error) (fault error) {
	if q.err == nil || isFault(err) && !isFault(q.err) {
		q.err = err
	}
	if isFault(err) {
		return err
	}
	return nil
}

// readPortRegister reads the register id of port, with the given group or page.
func (q *nodeQuery) readPortRegister(port Port, id mad.RegisterID, selector uint8) ([]byte, error) {
	chipPort, err := q.findChipPort(port)
	if err != nil {
		return nil, err
	}
	return q.readRegister(mad.RegisterAddress{ID: id, ChipPort: chipPort, Selector: selector})
}

// readRegister returns the first block of the register at address, which is valid until the next request.
func (q *nodeQuery) readRegister(address mad.RegisterAddress) ([]byte, error) {
	name := address.ID.Info().Name
	switch {
	case q.abortErr != nil:
		return nil, q.abortErr
	case !q.node.hasRegisters:
		return nil, newUnsupportedError("register access")
	case q.node.isUnsupported[address]:
		return nil, newUnsupportedError(name)
	}
	data, err := q.sendRequest(name, mad.Request{Attr: mad.AttrAccessRegister, Register: address})
	switch {
	case errors.Is(err, ErrUnsupported):
		storeEntry(&q.node.isUnsupported, address, true)
	case err == nil && !address.IsEchoedBy(data):
		return nil, newInvalidReplyError(name, "it does not echo the requested port and index")
	}
	return data, err
}

// sendRequest sends request to the node, unless the query is aborted. name is the subject of the returned error.
// It aborts the query if further requests would probably wait too.
func (q *nodeQuery) sendRequest(name string, request mad.Request) ([]byte, error) {
	if q.abortErr == nil && q.reader.Now()-q.startTime > maxQueryDuration {
		q.abortErr = errTimeLimit
	}
	if q.abortErr != nil {
		return nil, q.abortErr
	}
	request.Destination = q.Destination
	// If no node replies, the key is probably wrong, and retries would take minutes on a large fabric.
	request.IsSingleAttempt = q.node.accessErr != nil || q.reader.hasTimeout && !q.reader.hasReply
	data, err := q.exchange.send(request)
	status, hasStatus := errors.AsType[mad.Status](err)
	q.reader.hasReply = q.reader.hasReply || err == nil || hasStatus
	switch {
	case err == nil:
		return data, nil
	case errors.Is(err, mad.ErrTimeout):
		q.reader.hasTimeout = true
		q.abortErr = fmt.Errorf("the %s query %w", name, ErrTimeout)
	case !hasStatus:
		q.abortErr = err
	case status&mad.StatusBusy != 0:
		q.abortErr = fmt.Errorf("the %s query failed: %w", name, mad.StatusBusy)
	case status == mad.StatusNoRegister && request.Attr == mad.AttrAccessRegister:
		return nil, newUnsupportedError(name)
	default:
		return nil, fmt.Errorf("the %s query %w with status 0x%04x", name, ErrRefused, uint16(status))
	}
	return nil, q.abortErr
}
