package logfile

import (
	"errors"
	"fmt"
	"io"

	"ibtop/ibstat/internal/textfile"
)

// A Baseline is an earlier or planned state of a set of ports.
type Baseline struct {
	Path    string
	Records []*Record // in file order
	// Warning reports the lines that were skipped. It is empty if there are none.
	Warning string
}

// ReadBaseline reads ibtop's rows, the output of ibnetdiscover, or a cabling plan from path.
// nameMap is the node name map, which is applied to the nodes of ibnetdiscover's output; it may be nil.
// An error names path and, where there is one, the invalid line.
func ReadBaseline(path string, nameMap map[uint64]string, resolveHeading HeadingResolver) (*Baseline, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	return readBaseline(in, nameMap, resolveHeading)
}

func readBaseline(in *input, nameMap map[uint64]string, resolveHeading HeadingResolver) (*Baseline, error) {
	reader, err := newRowReader(in, 1, resolveHeading)
	defer reader.close()
	baseline := &Baseline{Path: reader.input.name}
	if errors.Is(err, errTopology) {
		baseline.Records, err = readTopology(reader.lineReader.scanner, nameMap)
	} else if err == nil {
		baseline.Records, err = readRecords(reader)
		baseline.Warning = reader.skipped.formatWarning(baseline.Path)
	}
	switch {
	case err != nil:
		return nil, err
	case len(baseline.Records) == 0 && baseline.Warning != "":
		return nil, fmt.Errorf("%s, and found no port rows", baseline.Warning)
	case len(baseline.Records) == 0:
		return nil, newNoRowsError(baseline.Path)
	}
	return baseline, nil
}

// readRecords returns the first known state of each port in the rows of reader.
func readRecords(reader *rowReader) ([]*Record, error) {
	reader.startDecoding(newDecoderPool(selectBaselineKind, TimeFilter{}), func() {})
	set := recordSet{byKey: map[recordKey]*recordBuilder{}}
	for {
		b := reader.receiveBatch()
		for _, row := range b.rows {
			if err := set.addRow(row); err != nil {
				return nil, textfile.WrapLineError(reader.input.name, row.lineNumber, err)
			}
			row.release()
		}
		if errors.Is(b.err, io.EOF) {
			return set.records, nil
		}
		if b.err != nil {
			return nil, b.err
		}
	}
}
