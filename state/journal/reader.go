package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	"flowgate/state"
)

// ToEnd reads as far as the file goes.
const ToEnd = math.MaxInt64

// batchBytes bounds what one call of Next holds in memory.
const batchBytes = 1 << 20

var newline = []byte("\n")

// Reader follows a journal at its own pace. The writer never knows of it.
type Reader struct {
	file   *os.File
	buffer []byte
	offset int64
	line   int
}

// Read opens the journal at its beginning.
func (d Dir) Read() (*Reader, error) {
	file, err := os.Open(d.Path())
	if err != nil {
		return nil, err
	}
	return &Reader{file: file}, nil
}

// Next returns the next batch of events that end within the journal's first
// size bytes, or none. A last line with no end is a write under way or a torn
// one: either way it has not happened. Nor has anything from a NUL on, which no
// event holds: a power cut leaves them where a write had yet to reach the disk.
func (r *Reader) Next(size int64) ([]state.Event, error) {
	block, err := r.wholeLines(size)
	if err != nil || len(block) == 0 {
		return nil, err
	}
	if r.line == 0 {
		first, _, _ := bytes.Cut(block, newline)
		if err := checkHeader(first); err != nil {
			return nil, fmt.Errorf("%s: line 1: %w", r.file.Name(), err)
		}
		r.offset, r.line = int64(len(first)+1), 1
		return r.Next(size)
	}
	events, err := r.decode(bytes.Split(block[:len(block)-1], newline))
	if err != nil {
		return nil, err
	}
	r.offset, r.line = r.offset+int64(len(block)), r.line+len(events)
	return events, nil
}

// wholeLines reads about a batch, or one line that is longer. The next read overwrites it.
func (r *Reader) wholeLines(size int64) ([]byte, error) {
	info, err := r.file.Stat()
	if err != nil {
		return nil, err
	}
	left := max(0, min(size, info.Size())-r.offset)
	for want := min(left, batchBytes); ; want = min(left, 2*want) {
		r.buffer = slices.Grow(r.buffer[:0], int(want))
		n, err := r.file.ReadAt(r.buffer[:want], r.offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		block, _, lost := bytes.Cut(r.buffer[:n], []byte{0})
		if end := bytes.LastIndexByte(block, '\n') + 1; end > 0 || lost || want == left {
			return block[:end], nil
		}
	}
}

// decode shares the lines out among the cores, and names the first that is damaged.
func (r *Reader) decode(lines [][]byte) ([]state.Event, error) {
	const share = 256
	events, errs := make([]state.Event, len(lines)), make([]error, len(lines)/share+1)
	var decoding sync.WaitGroup
	for from := 0; from < len(lines); from += share {
		decoding.Go(func() {
			for i := from; i < min(from+share, len(lines)); i++ {
				if err := events[i].UnmarshalJSON(lines[i]); err != nil {
					errs[from/share] = fmt.Errorf("%s: line %d: damaged (%w); to resume from the documents and their ticks, move this file away", r.file.Name(), r.line+i+1, err)
					return
				}
			}
		})
	}
	decoding.Wait()
	return events, cmp.Or(errs...)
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
