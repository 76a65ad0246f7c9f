package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

// Line is a line that a change added or removed. One over 64 KiB comes in pieces.
type Line struct {
	Path      string
	Added     bool
	Text      []byte // valid only during the call
	Continued bool   // it is a later piece of a long line
}

// ChangedLines calls visit with every line that differs between two commits, binary
// files included. The whole diff is read, in memory that does not grow with it.
func (r *Repo) ChangedLines(ctx context.Context, from, to string, visit func(Line)) error {
	args := diffTree("--raw", "--patch", "--text", "--unified=0", "--end-of-options", from, to, "--")
	return r.stream(ctx, args, func(in *bufio.Reader) (bool, error) {
		var paths []string
		for record := nextRecord(in); record != ""; record = nextRecord(in) {
			paths = append(paths, nextRecord(in))
		}
		return false, readLines(in, paths, visit)
	})
}

func nextRecord(in *bufio.Reader) string {
	record, _ := in.ReadString(0)
	return strings.TrimSuffix(record, "\x00")
}

// readLines takes the files' names from paths, which are in the patch's order and need no unquoting.
func readLines(in *bufio.Reader, paths []string, visit func(Line)) error {
	var header, path string
	var mark byte // the first of the present line
	inHunk, continued := false, false
	for {
		text, more, err := in.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if !continued && len(text) > 0 {
			mark, text = text[0], text[1:]
		}
		switch {
		case mark == 'd' && !continued && bytes.HasPrefix(text, []byte("iff --git ")):
			// A file whose type changed has two headers that are the same.
			if inHunk = false; string(text) != header && len(paths) > 0 {
				header, path, paths = string(text), paths[0], paths[1:]
			}
		case mark == '@':
			inHunk = true
		case inHunk && (mark == '+' || mark == '-'):
			visit(Line{Path: path, Added: mark == '+', Text: text, Continued: continued})
		}
		continued = more
	}
}

// Holds reports whether any file of a commit holds a text. The text goes through
// stdin, since it may be a secret and other users can read a command line.
func (r *Repo) Holds(ctx context.Context, commit, text string) (bool, error) {
	_, err := r.git().Feed(ctx, text+"\n", "grep", "--quiet", "--fixed-strings", "--no-recurse-submodules", "-f", "-", commit, "--")
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}
