package logfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"ibtop/ibstat"
	"ibtop/ibstat/internal/textfile"
)

var errNoTime = errors.New("the row has no time, so it is not from a log of the monitor")

// A Log merges the rows of files by time, and delivers them in samples. Call [Open], then [Log.Start], and then
// [Log.FindNextTime] and [Log.ReadSample] in turn.
type Log struct {
	// FirstRow is the earliest of the files' first rows. It has no cells and no port.
	FirstRow *Row
	// FirstLayouts holds the layouts of the files' first rows.
	FirstLayouts []*Layout
	// Range is the time range of the rows that have been read, selected or not.
	Range TimeRange

	selection      Selection
	resolveHeading HeadingResolver
	files          []*file
	warnings       []string // about the files that are ignored
	// batchQueued receives a value when any file has queued a batch.
	batchQueued chan struct{}
	startTime   time.Time // of the call of Start

	hosts        map[hostID]*host
	prefixCounts map[string]*int // by host name
	ports        []*Port
	// streams holds the streams that are not empty.
	streams streamHeap

	sample         []*Row
	sampleStreams  []*stream
	sampleNumber   int
	sampleTime     time.Time // the latest start of a delivered sample
	duplicateCount int
	// maxDelay is the time for which a sample waits for the rows of a late host.
	maxDelay time.Duration
}

// A Selection specifies the rows and the columns that a [Log] delivers.
type Selection struct {
	// SelectKind returns the kind as which the column with key is decoded. It is called concurrently.
	SelectKind func(key string) Kind
	TimeFilter
	// Filter selects the ports. A logged sum is selected if ShouldIncludeSums is set.
	Filter            ibstat.Filter
	ShouldIncludeSums bool
	// Warn receives the messages about skipped lines and hosts that have timed out.
	Warn func(message string)
}

// Open opens the files at paths, and reads the first row of each. It ignores a file without rows, unless all are.
// If canReopen is set, it copies each pipe to a temporary file for [Log.Reopen], until a row is in the time range or
// [Log.DiscardCopies] is called.
func Open(paths []string, resolveHeading HeadingResolver, canReopen bool) (*Log, error) {
	return openLog(len(paths), resolveHeading, func(index int) (*input, error) {
		in, err := openInput(paths[index])
		if err == nil && canReopen {
			in.enableReopen()
		}
		return in, err
	})
}

// Reopen returns another log with the rows of l, which has been read to its end without a row in its time range.
func (l *Log) Reopen() (*Log, error) {
	return openLog(len(l.files), l.resolveHeading, func(index int) (*input, error) {
		return l.files[index].input.reopen()
	})
}

// DiscardCopies deletes the temporary files that [Log.Reopen] needs, and stops writing them.
func (l *Log) DiscardCopies() {
	for _, f := range l.files {
		if f.input.storedCopy != nil {
			f.input.storedCopy.discard()
		}
	}
}

// openLog returns the log of the fileCount inputs that openInputAt returns.
func openLog(fileCount int, resolveHeading HeadingResolver, openInputAt func(index int) (*input, error)) (*Log, error) {
	l := &Log{
		resolveHeading: resolveHeading, hosts: map[hostID]*host{}, prefixCounts: map[string]*int{},
		maxDelay: initialMaxDelay,
	}
	previewPool := newDecoderPool(func(string) Kind { return SkippedKind }, TimeFilter{})
	var emptyErr error
	for index := range fileCount {
		in, err := openInputAt(index)
		if err == nil {
			err = l.addFile(in, fileCount, previewPool)
		}
		if errors.Is(err, errNoRows) {
			emptyErr = err
			l.warnings = append(l.warnings, err.Error())
		} else if err != nil {
			l.Close()
			return nil, err
		}
	}
	if l.FirstRow == nil {
		l.Close()
		return nil, emptyErr
	}
	assignDefaultHosts(l.files)
	return l, nil
}

// addFile adds in, which is one of fileCount files. It returns errNoRows if the file has no rows.
func (l *Log) addFile(in *input, fileCount int, previewPool *decoderPool) error {
	reader, err := newRowReader(in, fileCount, l.resolveHeading)
	var row *Row
	if err == nil {
		row, err = reader.peekRow(previewPool)
	}
	switch {
	case errors.Is(err, errTopology):
		err = fmt.Errorf("%s: %w", in.name, err)
	case err == nil && row.Format == 0:
		err = textfile.WrapLineError(in.name, row.lineNumber, errNoTime)
	}
	if err != nil {
		reader.close()
		return err
	}
	l.files = append(l.files, &file{rowReader: reader, index: len(l.files), streams: map[hostID]*stream{}})
	if l.FirstRow != nil && l.FirstRow.Format == ClockTime && row.Format == ClockTime {
		const halfDay = 12 * time.Hour // the files are assumed to start on the nearest day
		row.Time = FindNextClockTime(row.Time, l.FirstRow.Time.Add(-halfDay))
		reader.previousTime = row.Time
	}
	if l.FirstRow == nil || row.Time.Before(l.FirstRow.Time) {
		l.FirstRow = row
	}
	if !slices.Contains(l.FirstLayouts, row.Layout) {
		l.FirstLayouts = append(l.FirstLayouts, row.Layout)
	}
	return nil
}

// Start starts to decode the files in the background.
func (l *Log) Start(selection Selection) {
	l.selection, l.startTime = selection, time.Now()
	for _, warning := range l.warnings {
		selection.Warn(warning)
	}
	l.batchQueued = make(chan struct{}, 1)
	pool := newDecoderPool(func(key string) Kind {
		if slices.Contains(identityKeys, key) {
			return TextKind
		}
		return selection.SelectKind(key)
	}, selection.TimeFilter)
	for _, f := range l.files {
		f.startDecoding(pool, func() {
			select {
			case l.batchQueued <- struct{}{}:
			default:
			}
		})
	}
}

// ListPorts returns the identities of the ports whose rows have been in the time range so far, selected or not.
func (l *Log) ListPorts() (ports []*ibstat.Port) {
	for _, port := range l.ports {
		if port.Identity != nil && !port.IsSum() {
			ports = append(ports, port.selectedAs)
		}
	}
	return ports
}

// Close closes the files, and warns about the lines and the rows that were skipped.
func (l *Log) Close() {
	for _, f := range l.files {
		f.close()
		if warning := f.skipped.formatWarning(f.input.name); warning != "" {
			l.selection.Warn(warning)
		}
	}
	if l.duplicateCount > 0 {
		l.selection.Warn(fmt.Sprintf("skipped %d duplicate rows", l.duplicateCount))
	}
}

// queueBatch receives the next batch of f, and appends its rows to their streams.
func (l *Log) queueBatch(f *file) {
	b := f.receiveBatch()
	f.err = b.err
	if f.input.isLive {
		f.latestArrivalTime = time.Now()
	}
	l.Range.addTimestamp(&b.omitted.First)
	l.Range.addTimestamp(&b.omitted.Last)
	for _, row := range b.rows {
		l.Range.addTimestamp(&row.Timestamp)
		if err := l.queueRow(f, row); err != nil {
			f.err = textfile.WrapLineError(f.input.name, row.lineNumber, err)
			return
		}
	}
}

func (l *Log) queueRow(f *file, row *Row) error {
	switch {
	case row.Format == 0:
		return errNoTime
	case row.PortName == "":
		return errNoPort
	case row.Format == ClockTime && !l.selection.contains(row.Time):
		row.release()
		return nil
	}
	s := l.findStream(f, row)
	row.Port, row.arrivalTime = s.host.ports[row.PortName], f.latestArrivalTime
	if row.Port == nil {
		if len(l.ports) == maxPortCount {
			return errTooManyPorts
		}
		if len(l.ports) == 0 {
			l.DiscardCopies()
		}
		row.Port = &Port{Index: len(l.ports), host: s.host}
		l.ports = append(l.ports, row.Port)
		s.host.ports[row.PortName] = row.Port
		if row.Layout.hasPeer() {
			s.host.describeNodes(row)
		}
	}
	l.appendRow(s, row)
	return nil
}

// findStream returns the stream of f to which row belongs.
func (l *Log) findStream(f *file, row *Row) *stream {
	key := hostID{row.Host, row.prefix}
	if key == (hostID{}) {
		key.name = f.defaultHost
	}
	if f.latestStream == nil || f.latestStream.host.hostID != key {
		if f.streams[key] == nil {
			f.streams[key] = &stream{host: l.findHost(key), file: f, hasTimedOut: true}
		}
		f.latestStream = f.streams[key]
	}
	return f.latestStream
}

func (l *Log) findHost(key hostID) *host {
	if h := l.hosts[key]; h != nil {
		return h
	}
	l.prefixCounts[key.name] = cmp.Or(l.prefixCounts[key.name], new(int))
	h := &host{key, l.prefixCounts[key.name], map[string]*Port{}, map[string]*ibstat.Node{}}
	if key.prefix != "" {
		*h.prefixCount++
	}
	l.hosts[key] = h
	return h
}

// findError returns the first error that has ended a file and whose preceding rows are delivered.
func (l *Log) findError() error {
	for _, f := range l.files {
		if f.err != nil && f.err != io.EOF && f.queuedRowCount == 0 { //nolint:errorlint // a batch has io.EOF itself
			return f.err
		}
	}
	return nil
}
