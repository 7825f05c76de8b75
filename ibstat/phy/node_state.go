package phy

import (
	"sync"
	"time"

	"ibtop/ibstat/internal/backoff"
	"ibtop/ibstat/mad"
)

// The range of the delay before a node that could not be accessed is queried again. Each failure doubles the delay,
// because a retry delays a sample by one timeout, and a wrong key may be logged as a violation.
const (
	minRetryDelay = 5 * time.Second
	maxRetryDelay = 5 * time.Minute
)

// A nodeState holds the report, the capabilities and the access state of one node.
type nodeState struct {
	// mu guards the other fields. A reader holds it while it queries the node.
	mu sync.Mutex
	Report

	hasGeneralInfo bool
	hasRegisters   bool // valid if hasGeneralInfo is set
	portCount      int  // the node's number of ports when GeneralInfo was read
	// chipPorts maps a switch's InfiniBand port numbers to chip ports. It is nil until PLIB has been read.
	chipPorts map[int]uint8
	// wasLinked holds, by InfiniBand port number, whether a switch port had a link in its latest query.
	wasLinked map[uint8]bool
	// chipPortErr is the reason why chipPorts is empty.
	chipPortErr error
	// isUnsupported holds the addresses that the node has reported as nonexistent. That may apply to a single port or
	// group of a register.
	isUnsupported map[mad.RegisterAddress]bool
	// nextSensorTime is the earliest time of the next read of the sensors, which several readers may request.
	nextSensorTime time.Duration

	// accessErr is the error that ended the latest query. The node gets no request until backoff has ended.
	accessErr error
	backoff   backoff.Backoff
	hasWarned bool // a warning has named the node
}

// invalidateInfo discards the values that a restart of the node can change.
func (n *nodeState) invalidateInfo() {
	n.hasGeneralInfo = false
	n.chipPorts = nil
	n.isUnsupported = nil
}

// recordAccess records the end of a query at the time now. err is the error that ended it early, or nil.
func (n *nodeState) recordAccess(err error, now time.Duration) {
	n.accessErr = err
	if err == nil {
		n.backoff.Reset()
		return
	}
	n.backoff.RecordFailure(now, minRetryDelay, maxRetryDelay)
	n.invalidateInfo()
}

// storeEntry sets (*entries)[key] to value, and creates the map if it is nil.
func storeEntry[K comparable, V any](entries *map[K]V, key K, value V) {
	if *entries == nil {
		*entries = map[K]V{}
	}
	(*entries)[key] = value
}

// ensureEntry returns (*entries)[key], which it first sets to a new zero value if it is nil.
func ensureEntry[K comparable, V any](entries *map[K]*V, key K) *V {
	if (*entries)[key] == nil {
		storeEntry(entries, key, new(V))
	}
	return (*entries)[key]
}
