package agent

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"flowgate/spec/doc"
	"flowgate/state"

	"github.com/tidwall/gjson"
)

// resumedNote opens the prompt of a resumed conversation, whose lane may be another by now.
const resumedNote = "You are now working in `%s`. Its files may have changed since your last turn, so read a file again before you rely on it.\n\n"

// resumeOrStart continues the conversation in c.Resume, if there is one. If that
// fails before the model has answered, or fills its context, it starts a new one.
func resumeOrStart(ctx context.Context, c Call, run func(context.Context, Call) Result) Result {
	var tried Result
	if c.Resume != "" && exists(c.Resume) {
		resumed := c
		resumed.Prompt = fmt.Sprintf(resumedNote, c.Dir) + c.Prompt
		tried = run(ctx, resumed)
		if !tried.FailedToStart() && tried.Outcome != ContextTooLong {
			tried.Resumed = true
			return tried
		}
	}
	c.Resume = ""
	if report := c.OnUsage; report != nil {
		c.OnUsage = func(usage state.Usage) {
			usage.Add(tried.Usage)
			report(usage)
		}
	}
	result := run(ctx, c)
	result.Usage.Add(tried.Usage)
	return result
}

// shouldSave reports whether a later call could continue this one's conversation.
func (c Call) shouldSave(r Result) bool {
	return c.Save != "" && !r.Silent && r.Outcome != ContextTooLong
}

// saveConversation copies a program's record of the conversation to c.Save.
func (c Call) saveConversation(record string, r Result) {
	if c.shouldSave(r) && copyFile(record, c.Save) != nil {
		_ = os.Remove(c.Save) // the next call then starts a new conversation
	}
}

// copyFile makes a private copy: a conversation holds whatever the agent has read.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writePrivate(to, source)
}

func writePrivate(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, content); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

// eachRecord reads a file of JSON lines. A missing file has none.
func eachRecord(path string, handle func(gjson.Result)) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	records := &jsonLines{handle: handle}
	_, _ = io.Copy(records, file) // as much as can be read
	records.Close()
}

// glob returns the files below dir that match pattern. Characters in dir are not special.
func glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern matches nothing
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// newUUID returns a random (version 4) UUID.
func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

var idPattern = doc.Pattern(`^[0-9a-f-]{36}$`)

// isID reports whether text is a session's id that is safe in a path and a pattern.
func isID(text string) bool { return idPattern().MatchString(text) }
