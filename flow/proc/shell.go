package proc

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// How much of a long output is kept: the first error is near the start, and the summary at the end.
const (
	headSize = 8 << 10
	tailSize = 24 << 10
)

// ShellResult is how a shell line ended, and what it printed.
type ShellResult struct {
	Result
	Output string // stdout and stderr in order, as an Excerpt keeps them
}

// Shell runs line in bash, which real plans assume, or in sh where there is none.
// c.Args and c.Stderr are not used; c.Stdout, if set, gets all output as it comes.
func Shell(ctx context.Context, line string, c Cmd) (ShellResult, error) {
	c.Args = ShellArgs(line, c.Env)
	var kept Excerpt
	if c.Stdout == nil {
		c.Stdout = io.Discard
	}
	c.Stdout = io.MultiWriter(&kept, c.Stdout)
	c.Stderr = c.Stdout
	res, err := Run(ctx, c)
	return ShellResult{res, kept.String()}, err
}

// ShellArgs returns the Args with which Shell would run line.
func ShellArgs(line string, env []string) []string {
	shell, err := LookPath("bash", env)
	if err != nil {
		shell = "/bin/sh"
	}
	return []string{shell, "-c", "--", line}
}

// Quote makes a text one word for any POSIX shell.
func Quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangPOSIX)
	if err != nil { // it refuses control characters, which single quotes can hold
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

// Display writes a shell line for a person who must agree to it, in quotes if it
// holds invisible characters. Cleaning would drop them, with whatever an escape
// sequence encloses, and the shell would not.
func Display(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return !strconv.IsGraphic(r) && r != '\n' && r != '\t' }) {
		return strconv.QuoteToGraphic(line)
	}
	return line
}

// Excerpt is a writer that keeps the start and the end of any amount of output.
type Excerpt struct {
	head, tail []byte
	total      int64
}

func (e *Excerpt) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	room := min(headSize-len(e.head), len(p))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[max(room, len(p)-tailSize):]...)
	if extra := len(e.tail) - tailSize; extra > tailSize {
		e.tail = append(e.tail[:0], e.tail[extra:]...)
	}
	return len(p), nil
}

// String returns what was kept as valid UTF-8, and says how much was not.
func (e *Excerpt) String() string {
	tail := e.tail[max(0, len(e.tail)-tailSize):]
	gap := ""
	if lost := e.total - int64(len(e.head)+len(tail)); lost > 0 {
		gap = fmt.Sprintf("\n… %d bytes left out …\n", lost)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(tail), "\uFFFD")
}
