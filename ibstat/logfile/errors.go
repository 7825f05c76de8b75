package logfile

import (
	"errors"
	"fmt"
)

// These errors mean that a file has no port rows. They are wrapped.
var (
	// ErrUnknownFormat means that a file is in none of the supported formats.
	ErrUnknownFormat = errors.New("in an unknown format")
	// ErrFindingsFile means that a file has the findings of a health check instead of port rows.
	ErrFindingsFile = errors.New("these are the findings of a check")
)

var (
	errNoRows         = errors.New("has no port rows")
	errNoPort         = errors.New("the row has no port")
	errNoHeader       = errors.New("the rows have no header, so their columns are unknown")
	errNoPeerColumn   = errors.New("a cabling plan needs a column named peer in addition to port")
	errTooManyPorts   = errors.New("there are more ports than the limit of 1,000,000")
	errTooManyLayouts = errors.New("there are more sets of columns than the limit of 10,000")

	// errNotRow means that a line is truncated, or is text other than a row. The line is skipped and counted.
	errNotRow = errors.New("the line is not a complete row")
	// errOmitted means that a line is skipped without a warning: it is empty, or its time is out of range.
	errOmitted = errors.New("the line is omitted")
)

// wrapCellError prefixes err with the key of the column whose cell is invalid.
func wrapCellError(key string, err error) error { return fmt.Errorf("column %.60s: %w", key, err) }

// newNoRowsError returns errNoRows for the file at path.
func newNoRowsError(path string) error { return fmt.Errorf("%s %w", path, errNoRows) }
