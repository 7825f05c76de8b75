package logfile

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"

	"ibtop/ibstat/internal/textfile"
)

// StdinPath is the path that denotes standard input.
const StdinPath = "-"

// An input is an open file, which may be compressed.
type input struct {
	path string
	name string // for messages
	file io.ReadCloser
	// isLive is set if a read may block until a writer provides more data, as on a pipe.
	isLive bool
	// beforeRead, if not nil, is called before each read of a live input.
	beforeRead func()
	// storedCopy, if not nil, receives the bytes that are read.
	storedCopy *inputCopy
}

func openInput(path string) (*input, error) {
	file, name := os.Stdin, "stdin"
	if path != StdinPath {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		name = path
	}
	info, err := file.Stat()
	return &input{path: path, name: name, file: file, isLive: err != nil || !info.Mode().IsRegular()}, nil
}

// enableReopen lets reopen succeed for an input that is no regular file. It must be called before the first read.
func (in *input) enableReopen() {
	if in.isLive || in.isStdin() {
		in.storedCopy = newInputCopy()
	}
}

// reopen returns another input with the bytes of in, which has been read to its end.
func (in *input) reopen() (*input, error) {
	if in.storedCopy == nil {
		return openInput(in.path)
	}
	file, err := in.storedCopy.rewind()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s twice: %w", in.name, err)
	}
	return &input{name: in.name, file: file}, nil
}

func (in *input) Read(buffer []byte) (int, error) {
	if in.isLive && in.beforeRead != nil {
		in.beforeRead()
	}
	byteCount, err := in.file.Read(buffer)
	if in.storedCopy != nil {
		in.storedCopy.appendBytes(buffer[:byteCount])
	}
	return byteCount, err
}

// newScanner returns a scanner of the input's decompressed lines, which reads up to readSize bytes at once.
func (in *input) newScanner(readSize int) (*textfile.Scanner, error) {
	scannerOptions := textfile.Options{MaxLineSize: maxLineSize, BufferSize: readSize, ShouldSkipHoles: true}
	buffered := bufio.NewReaderSize(in, readSize)
	if magic, _ := buffered.Peek(len(textfile.GzipMagic)); string(magic) != textfile.GzipMagic {
		return textfile.NewScanner(buffered, in.name, scannerOptions), nil
	}
	decompressed, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, in.wrapGzipError(err)
	}
	return textfile.NewScanner(readerFunc(func(buffer []byte) (int, error) {
		byteCount, err := decompressed.Read(buffer)
		if err != nil && err != io.EOF { //nolint:errorlint // a Reader returns io.EOF itself
			err = in.wrapGzipError(err)
		}
		return byteCount, err
	}), in.name, scannerOptions), nil
}

func (in *input) wrapGzipError(err error) error {
	return fmt.Errorf("%s: the gzip data is truncated or corrupt: %w", in.name, err)
}

func (in *input) isStdin() bool { return in.file == os.Stdin }

func (in *input) close() {
	if !in.isStdin() {
		_ = in.file.Close()
	}
}

// A readerFunc adapts a function to [io.Reader].
type readerFunc func(buffer []byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }
