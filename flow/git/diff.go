package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Status is what happened to a file. A rename is a deletion and an addition.
type Status string

// The statuses, in git's letters. A change of type counts as Modified.
const (
	Added    Status = "A"
	Modified Status = "M"
	Deleted  Status = "D"
)

// Change is one file that differs between two commits.
type Change struct {
	Path   string
	Status Status
}

// Diff is how two commits differ.
type Diff struct {
	Files          []Change
	Added, Removed int    // lines
	Patch          string // whole lines, within the limit asked for
	Cut            bool   // there was more patch than that
}

// Changes compares two commits, leaving out the files and folders in without.
// The patch is read no further than patchLimit bytes; with 0 none is made.
func (r *Repo) Changes(ctx context.Context, from, to string, patchLimit int, without ...string) (Diff, error) {
	args := diffTree("--raw", "--numstat")
	if patchLimit > 0 {
		args = append(args, "--patch")
	}
	args = append(args, "--end-of-options", from, to, "--")
	for _, path := range without {
		args = append(args, ":(exclude,literal)"+path)
	}
	var diff Diff
	err := r.stream(ctx, args, func(out *bufio.Reader) (more bool, err error) {
		diff, err = readDiff(out, patchLimit)
		return diff.Cut, err
	})
	return diff, err
}

// stream lets read take a command's output as it comes. If read leaves more unread, the command is stopped.
func (r *Repo) stream(ctx context.Context, args []string, read func(*bufio.Reader) (more bool, err error)) error {
	git := Runner{Dir: r.Root, Env: []string{magicPathspecs}}
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := git.command(running, git.argv(args))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure(args[0], err, "")
	}
	more, err := read(bufio.NewReaderSize(stdout, 64<<10))
	if more || err != nil {
		stop()
	}
	if ended := cmd.Wait(); running.Err() == nil {
		err = failure(args[0], ended, stderr.String())
	}
	return errors.Join(err, ctx.Err())
}

// readDiff reads raw records, then line counts, an empty record and the patch.
func readDiff(in *bufio.Reader, patchLimit int) (Diff, error) {
	var diff Diff
	for record := nextRecord(in); record != ""; record = nextRecord(in) {
		if record[0] == ':' {
			diff.Files = append(diff.Files, parseRaw(record, nextRecord(in)).Change)
			continue
		}
		added, rest, _ := strings.Cut(record, "\t")
		removed, _, _ := strings.Cut(rest, "\t")
		diff.Added += lineCount(added)
		diff.Removed += lineCount(removed)
	}
	patch, err := io.ReadAll(io.LimitReader(in, int64(patchLimit)+1))
	if diff.Cut = len(patch) > patchLimit; diff.Cut {
		patch = patch[:bytes.LastIndexByte(patch[:patchLimit], '\n')+1]
	}
	diff.Patch = string(patch)
	return diff, err
}

// lineCount reads a number of lines, which is "-" for a binary file.
func lineCount(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}

// An edit is a change with what the path became.
type edit struct {
	Change
	mode, object string
}

// parseRaw reads ":oldMode newMode oldObject newObject status".
func parseRaw(record, path string) edit {
	f := strings.Fields(record)
	status := Status(f[4])
	if status != Added && status != Deleted {
		status = Modified
	}
	return edit{Change{Path: path, Status: status}, f[1], f[3]}
}

func (r *Repo) edits(ctx context.Context, from, to string) ([]edit, error) {
	records, err := r.git().List(ctx, diffTree("--end-of-options", from, to, "--")...)
	return parseEdits(records), err
}

func diffTree(args ...string) []string {
	return append([]string{"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"}, args...)
}

func parseEdits(records []string) []edit {
	var edits []edit
	for i := 0; i+1 < len(records); i += 2 {
		edits = append(edits, parseRaw(records[i], records[i+1]))
	}
	return edits
}

// indexInfo is the input with which `update-index --index-info` makes the edits
// to the paths given.
func indexInfo(edits []edit, paths Paths) []string {
	var records []string
	for _, e := range edits {
		if paths.Covers(e.Path) {
			records = append(records, e.mode+" "+e.object+"\t"+e.Path)
		}
	}
	return records
}

// Graft returns a tree that is onto's, except for paths, which are as in from.
func (r *Repo) Graft(ctx context.Context, onto, from string, paths Paths) (string, error) {
	edits, err := r.edits(ctx, onto, from)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "flowgate-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	git := Runner{Dir: r.Root, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}, Config: []string{"core.splitIndex=false"}}
	if _, err := git.Run(ctx, "read-tree", onto); err != nil {
		return "", err
	}
	if err := git.Each(ctx, indexInfo(edits, paths), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.Run(ctx, "write-tree")
}
