package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"flowgate/state"
)

// Writer appends to a journal. Only the holder of its Lock has one.
type Writer struct {
	file *os.File
	size atomic.Int64
}

// Create writes a new journal whole, so that none exists without its first events.
func (l *Lock) Create(events []state.Event) error {
	first, err := json.Marshal(header{Version})
	if err != nil {
		return err
	}
	lines, err := encode(append(first, '\n'), events)
	if err != nil {
		return err
	}
	return renameio.WriteFile(l.dir.Path(), lines, 0o600)
}

// SetAside keeps the journal under another name, so that the spec can begin anew.
func (l *Lock) SetAside() error {
	return os.Rename(l.dir.Path(), l.dir.File("journal-"+time.Now().UTC().Format("20060102-150405.000")+".jsonl"))
}

// Open folds the journal and prepares it for appending. A torn tail is cut off.
func (l *Lock) Open() (*Writer, *state.State, error) {
	s, size, err := l.dir.load()
	if err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(l.dir.Path(), os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	if err := l.cut(file, size); err != nil {
		file.Close()
		return nil, nil, err
	}
	w := &Writer{file: file}
	w.size.Store(size)
	return w, s, nil
}

// cut ends the journal at size. Whole lines beyond that are kept beside it.
func (l *Lock) cut(file *os.File, size int64) error {
	tail, err := io.ReadAll(io.NewSectionReader(file, size, ToEnd-size))
	if err == nil && bytes.IndexByte(tail, '\n') >= 0 {
		err = renameio.WriteFile(l.dir.File("journal.torn"), tail, 0o600)
	}
	if err != nil {
		return err
	}
	return file.Truncate(size)
}

// Append writes events in one piece. They then survive the death of this
// process, and after Sync, that of the machine.
func (w *Writer) Append(events ...state.Event) error {
	lines, err := encode(nil, events)
	if err != nil {
		return err
	}
	if _, err := w.file.WriteAt(lines, w.size.Load()); err != nil {
		_ = w.file.Truncate(w.size.Load()) // if this fails too, the next Open cuts the torn line
		return fmt.Errorf("write the journal: %w", err)
	}
	w.size.Add(int64(len(lines)))
	return nil
}

// Sync makes all that was appended durable, and returns its size. It may run
// beside Append, so that one flush serves many events.
func (w *Writer) Sync() (int64, error) {
	size := w.size.Load()
	if err := w.file.Sync(); err != nil {
		return 0, fmt.Errorf("write the journal: %w", err)
	}
	return size, nil
}

// Close closes the file.
func (w *Writer) Close() error { return w.file.Close() }

func encode(lines []byte, events []state.Event) ([]byte, error) {
	for _, e := range events {
		line, err := e.MarshalJSON()
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, line...), '\n')
	}
	return lines, nil
}

// Size is how much was appended, durable or not.
func (w *Writer) Size() int64 { return w.size.Load() }
