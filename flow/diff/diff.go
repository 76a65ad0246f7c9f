// Package diff reads what a spec's branch changes, for a person to review: the
// files, their hunks, and the commit and task that each line comes from.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/git"
	"flowgate/state"
)

const (
	// largeFile is the most changed lines of a file that is shown without being asked for.
	largeFile = 3000
	// lineBudget bounds the changed lines that Read loads for all files together.
	lineBudget = 200_000
	// batch is how many files one git command is given.
	batch = 200
)

// Diff is the difference between two commits of a spec's branch. Nothing changes it after Read.
type Diff struct {
	From, To       string
	Files          []File
	Added, Removed int // lines

	git     git.Runner
	commits map[string]*Commit // by their own id
	after   map[string]*Commit // by their first parent's id
}

// File is one file that differs.
type File struct {
	Path    string
	OldPath string // differs from Path if the file was renamed
	Note    string // "new", "deleted", or a change of mode
	// Version identifies the file's new content, so that a "seen" mark ends when it changes.
	Version        string
	Added, Removed int
	Folded         Fold
	Hunks          []Hunk // nil for a folded file: Diff.Hunks reads them
}

// Fold says why a file is not shown at first. It is empty for a file that is.
type Fold string

// The reasons for folding a file.
const (
	Binary    Fold = "binary, or over 1 MB"
	Generated Fold = "generated"
	Large     Fold = "large"
	SpecFile  Fold = "the spec's own file"
)

// Read compares the branch's tip with the commit since, or with "", shows the whole branch.
func Read(ctx context.Context, spec state.Spec, since string) (*Diff, error) {
	// Git calls a file over this size binary, which bounds what one long line can cost.
	d := &Diff{From: since, git: git.Runner{Dir: spec.Root, Config: []string{"core.bigFileThreshold=1m"}}}
	var err error
	if d.To, err = d.git.Run(ctx, "rev-parse", "--verify", "--quiet", "refs/heads/"+spec.Branch); err != nil {
		return nil, fmt.Errorf("cannot find the branch %s in %s: %w", spec.Branch, spec.Root, err)
	}
	if since == "" {
		d.From = d.forkPoint(ctx, spec.Base, spec.From)
	}
	records, err := d.git.List(ctx, d.command("--raw", "--numstat")...)
	if err != nil {
		return nil, err
	}
	d.Files = parseFiles(records)
	if err := d.fold(ctx, spec); err != nil {
		return nil, err
	}
	if err := d.load(ctx); err != nil {
		return nil, err
	}
	return d, d.readCommits(ctx, spec.Name)
}

// forkPoint is where the branch leaves other work. It is the spec's base until the
// branch is rebased on the default branch or the one that it came from, or has that merged in.
func (d *Diff) forkPoint(ctx context.Context, base, from string) string {
	args := []string{"for-each-ref", "--format=%(objectname)", "--no-contains=" + d.To, "refs/remotes/*/HEAD"}
	for _, name := range []string{"main", "master", cmp.Or(from, "main")} {
		args = append(args, "refs/heads/"+name, "refs/remotes/*/"+name)
	}
	others, _ := d.git.Run(ctx, args...) // without them, the base is still right for most branches
	// After a rewrite of the history, git may no longer have the base.
	for _, known := range []string{base + " " + others, others} {
		if fork, err := d.git.Run(ctx, append([]string{"merge-base", d.To}, strings.Fields(known)...)...); err == nil {
			return fork
		}
	}
	return base
}

func (d *Diff) command(options ...string) []string {
	return slices.Concat([]string{"diff-tree", "-r", "-z", "--find-renames", "--ignore-submodules=none"}, options, []string{"--end-of-options", d.From, d.To, "--"})
}

// parseFiles reads git's raw records, and then the line counts if there are any. Both are in the same order.
func parseFiles(records []string) []File {
	var files []File
	counted := 0
	for i := 0; i < len(records); i++ {
		if f := strings.Fields(records[i]); len(f) == 5 && f[0][0] == ':' && i+1 < len(records) {
			file := File{OldPath: records[i+1], Version: f[3], Note: note(f[0][1:], f[1], f[4])}
			if i++; f[4][0] == 'R' {
				i++
			}
			file.Path = records[min(i, len(records)-1)]
			files = append(files, file)
		} else if f := strings.SplitN(records[i], "\t", 3); len(f) == 3 && counted < len(files) {
			file := &files[counted]
			file.Added, _ = strconv.Atoi(f[0]) // a binary file has "-" for both
			file.Removed, _ = strconv.Atoi(f[1])
			if counted++; f[0] == "-" {
				file.Folded = Binary
			}
			if f[2] == "" {
				i += 2 // a rename's two paths follow
			}
		}
	}
	return files
}

func note(oldMode, newMode, status string) string {
	switch {
	case status == "A":
		return "new"
	case status == "D":
		return "deleted"
	case oldMode != newMode:
		return "mode " + oldMode + " → " + newMode
	}
	return ""
}

// load reads the hunks of the files that are not folded, and folds those past the budget.
func (d *Diff) load(ctx context.Context) error {
	var open []*File
	budget := lineBudget
	for i := range d.Files {
		f := &d.Files[i]
		d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
		switch size := f.Added + f.Removed; {
		case f.Folded != "":
		case size > min(largeFile, budget):
			f.Folded = Large
		default:
			open, budget = append(open, f), budget-size
		}
	}
	for files := range slices.Chunk(open, batch) {
		hunks, err := d.hunks(ctx, files)
		if err != nil {
			return err
		}
		for _, f := range files {
			f.Hunks = hunks[f.Path]
		}
	}
	return nil
}

// Hunks reads the hunks of a folded file.
func (d *Diff) Hunks(ctx context.Context, f *File) ([]Hunk, error) {
	hunks, err := d.hunks(ctx, []*File{f})
	return hunks[f.Path], err
}

func (d *Diff) hunks(ctx context.Context, files []*File) (map[string][]Hunk, error) {
	args := d.command("--raw", "--patch", "--unified=3")
	for _, f := range files {
		args = append(args, f.OldPath, f.Path)
	}
	out, err := d.git.Run(ctx, args...)
	// An empty record parts the list of files from their patches, which are in the same order.
	list, patch, _ := strings.Cut(out, "\x00\x00")
	byPath, patches := map[string][]Hunk{}, parsePatches(patch)
	for i, f := range parseFiles(strings.Split(list, "\x00")) {
		if i < len(patches) {
			byPath[f.Path] = patches[i]
		}
	}
	return byPath, err
}
