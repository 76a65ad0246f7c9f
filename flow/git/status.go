package git

import (
	"context"
	"fmt"
	"strings"
)

// Entry is a path on which HEAD, the index and the disk don't all agree.
type Entry struct {
	Path      string
	Staged    bool // the index differs from HEAD
	Unstaged  bool // a tracked file differs from the index
	Deleted   bool // a tracked file is gone from the disk
	Untracked bool
	Ignored   bool
	New       bool // HEAD doesn't have it
	Folder    bool // untracked or ignored, and reported as a whole
	Submodule bool
}

// Status scans the work tree once. The options are those of `git status`.
func (r Runner) Status(ctx context.Context, options ...string) ([]Entry, error) {
	records, err := r.List(ctx, append([]string{"status", "--porcelain=v2", "-z", "--no-renames"}, options...)...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(records))
	for _, record := range records {
		kind, rest, _ := strings.Cut(record, " ")
		switch kind {
		case "#": // a header that the user's settings ask for
		case "?", "!":
			path, folder := strings.CutSuffix(rest, "/")
			entries = append(entries, Entry{Path: path, Folder: folder, New: true, Untracked: kind == "?", Ignored: kind == "!"})
		case "1": // XY sub modeHead modeIndex modeDisk idHead idIndex path
			f := strings.SplitN(rest, " ", 8)
			entries = append(entries, Entry{
				Path: f[7], Staged: f[0][0] != '.', Unstaged: f[0][1] != '.', Deleted: f[0][1] == 'D',
				New: f[2] == noMode, Submodule: f[1][0] == 'S',
			})
		case "u": // XY sub mode1 mode2 mode3 modeDisk id1 id2 id3 path
			f := strings.SplitN(rest, " ", 10)
			entries = append(entries, Entry{Path: f[9], Staged: true, Unstaged: true, Deleted: f[5] == noMode})
		default:
			return nil, fmt.Errorf("git status: unexpected record %q", record)
		}
	}
	return entries, nil
}

// The modes that git prints for a path that isn't there, and for a submodule.
const (
	noMode        = "000000"
	submoduleMode = "160000"
)
