package diff

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/land"
	"flowgate/spec/doc"
)

// Commit is one commit of the branch.
type Commit struct {
	ID      string
	Subject string
	Tasks   []string // those that its trailers name; none in a person's own commit
}

// Origins says which commit added or removed each changed line of one file.
type Origins struct{ added, removed map[int]*Commit }

// Of returns the commit that added or removed a line, or nil if that is not known.
func (o Origins) Of(line Line) *Commit {
	if line.Removed() {
		return o.removed[line.Old]
	}
	return o.added[line.New]
}

// OfHunk lists the commits that made a hunk.
func (o Origins) OfHunk(hunk Hunk) (commits []*Commit) {
	for _, line := range hunk.Lines {
		if c := o.Of(line); c != nil && (line.Added() || line.Removed()) && !slices.Contains(commits, c) {
			commits = append(commits, c)
		}
	}
	return commits
}

func (d *Diff) readCommits(ctx context.Context, spec string) error {
	format := "--format=%H %P%x00%s%x00%(trailers:key=" + land.TaskTrailer + ",valueonly,unfold,separator=%x00)"
	out, err := d.git.With("trailer.separators=:", "i18n.logOutputEncoding=UTF-8").Run(ctx, "rev-list", "--first-parent", format, d.From+".."+d.To, "--")
	d.commits, d.after = map[string]*Commit{}, map[string]*Commit{}
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.Split(line, "\x00")
		ids := strings.Fields(fields[0])
		if len(fields) < 3 || len(ids) < 2 {
			continue
		}
		c := &Commit{ID: ids[0], Subject: fields[1]}
		for _, value := range fields[2:] {
			if key, ours := strings.CutPrefix(value, spec+"/"); ours {
				c.Tasks = append(c.Tasks, key)
			}
		}
		d.commits[c.ID], d.after[ids[1]] = c, c
	}
	return err
}

// Origins traces a file's changed lines to their commits. Lines that git cannot
// trace, such as a submodule's, are left without one.
func (d *Diff) Origins(ctx context.Context, f *File) (o Origins) {
	if f.Added > 0 {
		o.added = d.blame(ctx, f.Path, d.commits)
	}
	if f.Removed > 0 {
		// In reverse, blame names the last commit that had a line, so the next one removed it.
		o.removed = d.blame(ctx, f.OldPath, d.after, "--reverse")
	}
	return o
}

var blamed = doc.Pattern(`^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$`)

func (d *Diff) blame(ctx context.Context, path string, commits map[string]*Commit, options ...string) map[int]*Commit {
	args := slices.Concat([]string{"blame", "--incremental", "--no-textconv", "--ignore-revs-file="}, options, []string{d.From + ".." + d.To, "--", path})
	out, _ := d.git.Run(ctx, args...) // see Origins
	lines := map[int]*Commit{}
	for record := range strings.SplitSeq(out, "\n") {
		parts := blamed().FindStringSubmatch(record)
		if parts == nil || commits[parts[1]] == nil {
			continue
		}
		first, _ := strconv.Atoi(parts[2]) // the pattern admits only digits
		count, _ := strconv.Atoi(parts[3])
		for n := first; n < first+count; n++ {
			lines[n] = commits[parts[1]]
		}
	}
	return lines
}
