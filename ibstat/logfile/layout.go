package logfile

import (
	"fmt"
	"slices"
	"strings"
)

// A Layout describes the columns of a set of rows. Rows with the same columns share one *Layout. It is immutable.
type Layout struct {
	Format Format
	Keys   []string // of all columns, in order
	// Columns are the decoded columns, other than time, host, port, interval and notes. They are parallel to
	// [Row.Cells].
	Columns []Column
	// HasInterval is set if the rows have the column interval.
	HasInterval bool

	header *header
	fields []field // parallel to header.keys
	// peerIndex is the index of the column peer in Columns, or -1.
	peerIndex int
}

// A Column is a decoded column of a [Layout].
type Column struct {
	Key  string
	Kind Kind
	// Scale is the number of base units in the unit that text shows, or 0 if the values are logged in base units.
	Scale float64
}

// A field specifies where a decoder stores one field of a line.
type field struct {
	target    fieldTarget
	cellIndex int // valid for cellTarget
	// jsonPrefix is the text that precedes the value in a compact JSON row, such as ,"port":
	jsonPrefix string
	// isVolatile is set for a measured value, which rarely equals that of the previous row.
	isVolatile bool
}

// A fieldTarget is the part of a [Row] that receives a field.
type fieldTarget uint8

const (
	noTarget fieldTarget = iota
	cellTarget
	timeTarget
	hostTarget
	portTarget
	intervalTarget
	notesTarget
)

var targetsByKey = map[string]fieldTarget{
	"": noTarget, timeKey: timeTarget, hostKey: hostTarget, portKey: portTarget,
	intervalKey: intervalTarget, notesKey: notesTarget,
}

// newLayout returns the layout of the rows under h, with the columns for which selectKind returns a kind. It returns an
// error if a decoded column occurs twice, or if the rows are findings.
func newLayout(h *header, selectKind func(key string) Kind) (*Layout, error) {
	if h.hasKey("severity") {
		return nil, ErrFindingsFile
	}
	layout := &Layout{Format: h.format, Keys: h.keys, header: h, fields: make([]field, len(h.keys))}
	isDecoded := map[string]bool{}
	delimiter := "{"
	for i, key := range h.keys {
		f := &layout.fields[i]
		f.jsonPrefix = delimiter + `"` + h.names[i] + `":`
		delimiter = ","
		f.isVolatile = key == portKey || key == intervalKey || strings.HasSuffix(key, "_per_sec")
		target, isFixed := targetsByKey[key]
		if kind := selectKind(key); !isFixed && kind != SkippedKind {
			target, f.cellIndex = cellTarget, len(layout.Columns)
			layout.Columns = append(layout.Columns, Column{Key: key, Kind: kind, Scale: h.scales[i]})
		}
		if isDecoded[key] {
			return nil, fmt.Errorf("there are two columns named %.60s", key)
		}
		f.target = target
		isDecoded[key] = target != noTarget
	}
	layout.peerIndex, layout.HasInterval = layout.FindColumn("peer"), h.hasKey(intervalKey)
	return layout, nil
}

// hasPeer reports whether the rows are those of remote ports.
func (l *Layout) hasPeer() bool { return l.peerIndex >= 0 }

// FindColumn returns the index in l.Columns of the column with key, or -1 if it is not decoded.
func (l *Layout) FindColumn(key string) int {
	return slices.IndexFunc(l.Columns, func(column Column) bool { return column.Key == key })
}
