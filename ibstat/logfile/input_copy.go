package logfile

import (
	"errors"
	"io"
	"os"
	"sync"
)

var errCopyDiscarded = errors.New("its copy was discarded")

// An inputCopy stores the bytes of an input that cannot be opened twice, such as a pipe, in an unlinked temporary file.
// It is safe for concurrent use.
type inputCopy struct {
	mutex sync.Mutex
	file  *os.File
	// err is the reason why the copy is incomplete. It is reported only if the copy is needed.
	err error
}

func newInputCopy() *inputCopy {
	file, err := os.CreateTemp("", "ibtop-*")
	if err == nil {
		err = os.Remove(file.Name())
	}
	return &inputCopy{file: file, err: err}
}

func (c *inputCopy) appendBytes(data []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.err != nil {
		return
	}
	if _, c.err = c.file.Write(data); c.err != nil {
		_ = c.file.Close()
	}
}

// discard frees the file, and makes appendBytes do nothing.
func (c *inputCopy) discard() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.err == nil {
		c.err = errCopyDiscarded
		_ = c.file.Close()
	}
}

// rewind returns the file, positioned at its start. The caller must close it.
func (c *inputCopy) rewind() (*os.File, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.err != nil {
		return nil, c.err
	}
	_, err := c.file.Seek(0, io.SeekStart)
	return c.file, err
}
