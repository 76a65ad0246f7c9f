package calls

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"flowgate/flow/agent"
	"flowgate/spec/doc"
)

// Written is the answer of a role that writes a file.
type Written struct {
	agent.Result
	Raw []byte // nil if it wrote nothing usable
	Why string // why Raw is nil
}

// Write makes a call whose answer is the file r.Output. The file starts with the
// text of draft, or does not exist if draft is nil.
func (c *Caller) Write(ctx context.Context, r Request, draft []byte) (Written, error) {
	path := outputPath(r)
	err := errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o755))
	if err == nil && draft != nil {
		err = os.WriteFile(path, draft, 0o644)
	}
	if err != nil {
		return Written{}, err
	}
	defer os.Remove(path)
	result, err := c.Call(ctx, r)
	if err != nil || !Answered(result) {
		return Written{Result: result, Why: result.Detail}, err
	}
	raw, err := readOutput(path)
	if err != nil {
		return Written{Result: result, Why: err.Error()}, nil
	}
	return Written{Result: result, Raw: []byte(c.Lanes.Masker()(string(raw)))}, nil
}

func readOutput(path string) ([]byte, error) {
	// A link would have us copy a file that the agent itself may not read.
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("the agent did not write the file")
	}
	raw, err := doc.Read(path)
	if err == nil && strings.TrimSpace(doc.Text(raw)) == "" {
		return nil, errors.New("the agent left the file empty")
	}
	return raw, err
}

// outputPath is always inside the lane. A role with no file to write is given
// one that is never committed.
func outputPath(r Request) string {
	return filepath.Join(r.Lane.Dir(), cmp.Or(r.Output, Scratch))
}

// Scratch is the file for an answer that is not a document.
const Scratch = ".flowgate-output.md"

// Tail returns the last limit bytes of a text, or a little less.
func Tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-limit:], "")
}
