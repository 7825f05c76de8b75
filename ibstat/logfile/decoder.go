package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"ibtop/ibstat/internal/textfile"
)

const (
	// maxInternedCount bounds a decoder's table of strings, since notes can differ in every row. It exceeds the number
	// of names in a large fabric.
	maxInternedCount = 1 << 17
	// maxIntervalSeconds is the longest interval of a row that a time.Duration can hold, with a margin for sums.
	maxIntervalSeconds = 1e9
)

// A decoder turns the lines of a batch into rows. It is not safe for concurrent use.
type decoder struct {
	pool *decoderPool

	row *Row // the row that is being decoded
	// tableLayout and jsonLayout are the layouts of the latest lines, which the next line is likely to have.
	tableHeader             *header
	tableLayout, jsonLayout *Layout
	// latestTimestamp avoids parsing the same time for each row of a sample.
	latestTimestamp Timestamp
	internedTexts   map[string]string

	csvSplitter    *csvSplitter
	jsonReader     jsonReader
	previousObject previousObject
	fieldEnds      []int // the spare buffer for previousObject.fieldEnds
	fields         [][]byte
	// unquotedText holds the fields of a CSV row that has quotes.
	unquotedText []byte
}

// decodeBatch fills b.rows. At an invalid row, it stops and sets b.err to an error that names path and the line.
func (d *decoder) decodeBatch(b *batch, path string) {
	d.previousObject.row = nil // the consumer owns the rows of earlier batches
	start := 0
	for i := range b.lines {
		l := &b.lines[i]
		text := b.text[start:l.end:l.end]
		start = l.end
		if d.row == nil {
			d.row = newRow()
		}
		switch err := d.decodeLine(text, l); {
		case err == nil:
			d.row.lineNumber, d.row.prefix, d.row.isAfterHeader = l.number, l.prefix, l.isAfterHeader
			b.rows = append(b.rows, d.row)
			d.row = nil
		case errors.Is(err, errOmitted):
			b.omitted.addTimestamp(&d.row.Timestamp)
		case errors.Is(err, errNotRow):
			b.skipped.addLine(l.number)
		default:
			b.err = textfile.WrapLineError(path, l.number, err)
			return
		}
	}
}

func (d *decoder) decodeLine(text []byte, l *line) (err error) {
	if l.header == nil {
		return d.decodeJSON(text)
	}
	if l.header != d.tableHeader {
		if d.tableLayout, err = d.pool.findLayout(l.header); err != nil {
			d.tableHeader = nil
			return err
		}
		d.tableHeader = l.header
	}
	d.startRow(d.tableLayout)
	previousTime := d.latestTimestamp.Text
	err = d.decodeTableRow(text, l)
	if err != nil && !errors.Is(err, errOmitted) && l.header.hasTime && isSpliced(text, previousTime) {
		return errNotRow
	}
	return err
}

// isSpliced reports whether the invalid line of a log is a truncated row that continues with a hole or with another
// row, whose time then starts like the line's own or like previousTime.
func isSpliced(line []byte, previousTime string) bool {
	const timePrefixSize = len("2026-")
	for _, timeText := range [][]byte{line, []byte(previousTime)} {
		if len(timeText) > timePrefixSize && startsWithDigit(timeText) &&
			bytes.Contains(line[1:], timeText[:timePrefixSize]) {
			return true
		}
	}
	return bytes.IndexByte(line, 0) >= 0
}

// startRow makes d.row an empty row of layout.
func (d *decoder) startRow(layout *Layout) {
	cells := slices.Grow(d.row.Cells[:0], len(layout.Columns))[:len(layout.Columns)]
	clear(cells)
	*d.row = Row{Layout: layout, Cells: cells}
}

// setField decodes text, which is not empty, as the field of d.row at fieldIndex. It returns errOmitted for a time that
// the filter excludes.
func (d *decoder) setField(fieldIndex int, text []byte) (err error) {
	row := d.row
	switch f := &row.Layout.fields[fieldIndex]; f.target {
	case noTarget:
	case cellTarget:
		row.Cells[f.cellIndex], err = d.decodeCell(&row.Layout.Columns[f.cellIndex], text)
	case timeTarget:
		err = d.setTime(text)
		// The date of a clock time depends on the preceding rows, so the consumer filters it.
		if err == nil && row.Format != ClockTime && !d.pool.timeFilter.contains(row.Time) {
			return errOmitted
		}
	case hostTarget:
		row.Host = d.internText(text)
	case portTarget:
		row.PortName = d.internText(text)
	case intervalTarget:
		err = d.setInterval(text)
	case notesTarget:
		row.Notes = d.internText(text)
	}
	if err != nil {
		return wrapCellError(row.Layout.Keys[fieldIndex], err)
	}
	return nil
}

func (d *decoder) decodeCell(column *Column, text []byte) (Cell, error) {
	switch {
	case column.Kind == TextKind:
		return Cell{kind: TextKind, text: d.internText(text)}, nil
	case column.Kind == CountKind && column.Scale == 0:
		return parseCount(text)
	case column.Kind == CountKind:
		return parseScaledCount(text, column.Scale)
	}
	number, err := d.parseNumber(text)
	return NewNumberCell(number * max(1, column.Scale)), err
}

// parseNumber parses a number. A spreadsheet that separates cells with another character than a comma may use the
// comma as its decimal separator.
func (d *decoder) parseNumber(text []byte) (float64, error) {
	h := d.row.Layout.header
	return parseNumber(text, h.format == CSV && h.separator != ',')
}

func (d *decoder) setTime(text []byte) (err error) {
	if string(text) != d.latestTimestamp.Text {
		d.latestTimestamp, err = parseTimestamp(string(text))
	}
	d.row.Timestamp = d.latestTimestamp
	return err
}

func (d *decoder) setInterval(text []byte) error {
	seconds, err := d.parseNumber(text)
	if err == nil && (seconds < 0 || seconds > maxIntervalSeconds) {
		return fmt.Errorf("%.60q is not a duration in seconds", text)
	}
	d.row.Interval = time.Duration(math.Round(seconds * float64(time.Second)))
	return err
}

// internText returns a copy of text that equal values share.
func (d *decoder) internText(text []byte) string {
	interned, isInterned := d.internedTexts[string(text)]
	if !isInterned {
		if len(d.internedTexts) == maxInternedCount {
			clear(d.internedTexts)
		}
		interned = string(text)
		d.internedTexts[interned] = interned
	}
	return interned
}

// decodeTableRow decodes a line of CSV or text.
func (d *decoder) decodeTableRow(text []byte, l *line) error {
	if err := d.splitFields(text, l); err != nil {
		return err
	}
	for i, field := range d.fields {
		if d.row.Layout.fields[i].target == noTarget || len(field) == 0 || string(field) == "-" {
			continue
		}
		if err := d.setField(i, field); err != nil {
			if isBlank(d.fields[:i]) && isBlank(d.fields[i+1:]) && !errors.Is(err, errOmitted) {
				return errNotRow // the only cell is an annotation
			}
			return err
		}
	}
	return nil
}

// splitFields sets d.fields to the fields of text, which are then not more than those of the header.
func (d *decoder) splitFields(text []byte, l *line) error {
	h := l.header
	d.fields = d.fields[:0]
	if h.format == Text {
		d.fields = appendWords(d.fields, text)
		if len(d.fields) != len(h.keys) || !startsWithDigit(d.fields[0]) {
			return errNotRow
		}
	} else if err := d.splitCSVCells(text, l); err != nil {
		return err
	}
	// A number at the end of a file without a final line ending may be incomplete: 12 may be the start of 1234.
	lastField, lastKey := d.fields[len(d.fields)-1], h.keys[len(d.fields)-1]
	mayBeIncomplete := startsWithDigit(lastField[max(0, len(lastField)-1):]) ||
		len(lastField) == 0 && lastKey != notesKey || lastKey == portKey
	if l.isUnterminated && h.hasTime && mayBeIncomplete {
		return errNotRow
	}
	return nil
}

// appendWords appends the words of text to words. Text has no other white space than ASCII's, and bytes.FieldsSeq
// takes three times as long.
func appendWords(words [][]byte, text []byte) [][]byte {
	start := 0
	for end, char := range text {
		if char > ' ' {
			continue
		}
		if end > start {
			words = append(words, text[start:end])
		}
		start = end + 1
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words
}

func isBlank(fields [][]byte) bool {
	return !slices.ContainsFunc(fields, func(field []byte) bool { return len(field) > 0 })
}
