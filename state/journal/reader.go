package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"flowgate/state"
)

// ToEnd reads as far as the file goes.
const ToEnd = math.MaxInt64

// batchBytes bounds what one call of Next holds in memory.
const batchBytes = 1 << 20

// Reader follows a journal at its own pace. The writer never knows of it.
type Reader struct {
	file   *os.File
	buffer *bufio.Reader
	offset int64
	line   int
}

// Read opens the journal at its beginning.
func (d Dir) Read() (*Reader, error) {
	file, err := os.Open(d.Path())
	if err != nil {
		return nil, err
	}
	return &Reader{file: file, buffer: bufio.NewReaderSize(nil, 64<<10)}, nil
}

// Next returns the next batch of events that end within the journal's first
// size bytes, or none. A last line with no end is a write under way or a torn
// one: either way it has not happened. Nor has anything from a NUL on, which no
// event holds: a power cut leaves them where a write had yet to reach the disk.
func (r *Reader) Next(size int64) ([]state.Event, error) {
	r.buffer.Reset(io.NewSectionReader(r.file, r.offset, max(0, size-r.offset)))
	var events []state.Event
	for limit := r.offset + batchBytes; r.offset < limit; {
		line, err := r.buffer.ReadBytes('\n')
		if errors.Is(err, io.EOF) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
		if err == nil {
			events, err = r.decode(events, line[:len(line)-1])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", r.file.Name(), r.line+1, err)
		}
		r.offset, r.line = r.offset+int64(len(line)), r.line+1
	}
	return events, nil
}

func (r *Reader) decode(events []state.Event, line []byte) ([]state.Event, error) {
	if r.line == 0 {
		return events, checkHeader(line)
	}
	var e state.Event
	if err := e.UnmarshalJSON(line); err != nil {
		return nil, fmt.Errorf("damaged (%w); to go on from the documents and their ticks, move this file away", err)
	}
	return append(events, e), nil
}

func checkHeader(line []byte) error {
	var h header
	if json.Unmarshal(line, &h) != nil || h.Version < 1 {
		return errors.New("not a flowgate journal")
	}
	if h.Version > Version {
		return fmt.Errorf("format %d is from a newer flowgate; upgrade to open it", h.Version)
	}
	return nil
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// Rewind goes back to the journal's beginning.
func (r *Reader) Rewind() { r.offset, r.line = 0, 0 }
