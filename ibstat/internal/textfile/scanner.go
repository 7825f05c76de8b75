// Package textfile reads user-supplied text files line by line, within size limits.
//
// A byte order mark selects UTF-8 or UTF-16. Without one, the bytes are passed on unchanged. Lines end in LF or CRLF.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// GzipMagic is the first two bytes of a gzip file (RFC 1952, section 2.3.1).
	GzipMagic = "\x1f\x8b"
)

// These errors reject input that a parser would otherwise misread, or skip as unknown lines.
var (
	errGzip = errors.New("the file is gzip-compressed; decompress it with zcat")
	errNUL  = errors.New("the line contains a NUL byte, so the file is binary, " +
		"or UTF-16 without a byte order mark; save it as UTF-8 text")
	errBareCR = errors.New("the line contains a carriage return (CR) without a line feed (LF); " +
		`convert the line endings to LF, for example with tr '\r' '\n'`)
)

// Options configures a [Scanner].
type Options struct {
	// MaxFileSize is the maximum size of the input in bytes. 0 means unlimited.
	MaxFileSize int64
	// MaxLineSize is the maximum size of a decoded line in bytes.
	MaxLineSize int
	// BufferSize is the initial size in bytes of the buffer for lines. 0 selects a default.
	BufferSize int
	// ShouldSkipHoles removes NUL bytes from the start of each line. A log contains NUL bytes where it was truncated
	// while a writer had it open, or where a crash lost the data of an append.
	ShouldSkipHoles bool
}

// A Scanner returns the lines of a text file. It holds only the current line in memory.
type Scanner struct {
	path    string
	options Options
	input   io.LimitedReader
	lines   *bufio.Scanner

	line                 []byte
	lineNumber           int
	isUnterminated       bool
	shouldSkipValidation bool
	err                  error
}

// Read opens the file at path, calls parse with a scanner of it, and closes it.
// It returns an error if the file cannot be opened or exceeds options.MaxFileSize, or else the result of parse.
func Read(path string, options Options, parse func(*Scanner) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	scanner := NewScanner(file, path, options)
	// A pipe has no size, so Scan enforces MaxFileSize too.
	if info, err := file.Stat(); err == nil && info.Size() >= scanner.input.N {
		return scanner.newFileSizeError()
	}
	return parse(scanner)
}

// NewScanner returns a scanner of input. path is used only in errors.
func NewScanner(input io.Reader, path string, options Options) *Scanner {
	s := &Scanner{path: path, options: options, input: io.LimitedReader{R: input, N: math.MaxInt64}}
	if options.MaxFileSize > 0 {
		s.input.N = options.MaxFileSize + 1
	}
	decoded := transform.NewReader(&s.input, unicode.BOMOverride(transform.Nop))
	s.lines = bufio.NewScanner(decoded)
	s.lines.Buffer(make([]byte, options.BufferSize), math.MaxInt) // splitLine enforces MaxLineSize
	s.lines.Split(s.splitLine)
	return s
}

// Scan advances to the next line. It returns false at the end of the input, or after an error; see [Scanner.Err].
func (s *Scanner) Scan() bool {
	if s.err != nil {
		return false
	}
	hasLine := s.lines.Scan()
	s.err = s.lines.Err()
	if s.input.N == 0 {
		s.err = s.newFileSizeError()
	}
	if !hasLine || s.err != nil {
		return false
	}
	s.lineNumber++
	s.line = s.lines.Bytes()
	if s.shouldSkipValidation {
		return true
	}
	if err := validateText(s.line); err != nil {
		s.err = s.WrapError(s.lineNumber, err)
	}
	return s.err == nil
}

// StopValidating makes Scan accept later lines that contain a NUL or a CR, once the file is known to be text.
func (s *Scanner) StopValidating() { s.shouldSkipValidation = true }

// Line returns the current line without its line ending. It is valid until the next call of Scan.
func (s *Scanner) Line() []byte { return s.line }

// LineNumber returns the number of the current line, starting at 1.
func (s *Scanner) LineNumber() int { return s.lineNumber }

// IsUnterminated reports whether the current line has no line ending, so that the file may be truncated within it.
func (s *Scanner) IsUnterminated() bool { return s.isUnterminated }

// Path returns the path of the file.
func (s *Scanner) Path() string { return s.path }

// Err returns the error that stopped Scan: a read error, an exceeded limit, or input that is not text.
// It returns nil at the end of the input.
func (s *Scanner) Err() error { return s.err }

// WrapError prefixes err with the file's path and lineNumber.
func (s *Scanner) WrapError(lineNumber int, err error) error {
	return WrapLineError(s.path, lineNumber, err)
}

// WrapLineError prefixes err with path and lineNumber.
func WrapLineError(path string, lineNumber int, err error) error {
	return fmt.Errorf("%s:%d: %w", path, lineNumber, err)
}

// splitLine is [bufio.ScanLines], and also skips holes, sets isUnterminated and enforces MaxLineSize.
func (s *Scanner) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	holeSize := 0
	if s.options.ShouldSkipHoles && bytes.HasPrefix(data, []byte{0}) {
		holeSize = len(data) - len(bytes.TrimLeft(data, "\x00"))
		data = data[holeSize:]
	}
	advance, line, err = bufio.ScanLines(data, atEOF)
	s.isUnterminated = advance == len(line)
	partialLine := line
	if advance == 0 {
		partialLine = bytes.TrimSuffix(data, []byte("\r")) // an LF may follow
	}
	if len(partialLine) <= s.options.MaxLineSize {
		return holeSize + advance, line, err
	}
	// A binary file, or one with CR line endings, may have no LF at all. Report that cause rather than the length.
	err = validateText(partialLine)
	if err == nil {
		err = fmt.Errorf("the line is longer than the limit of %d KiB", s.options.MaxLineSize>>10)
	}
	return 0, nil, s.WrapError(s.lineNumber+1, err)
}

func (s *Scanner) newFileSizeError() error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", s.path, s.options.MaxFileSize>>20)
}

// validateText returns errGzip, errNUL or errBareCR if line is not one line of text.
func validateText(line []byte) error {
	switch {
	case bytes.HasPrefix(line, []byte(GzipMagic)):
		return errGzip
	case bytes.IndexByte(line, 0) >= 0:
		return errNUL
	case bytes.IndexByte(bytes.TrimSpace(line), '\r') >= 0:
		return errBareCR
	}
	return nil
}
