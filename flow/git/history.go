package git

import (
	"context"
	"slices"
	"strings"
)

// Show returns a file as commit has it, and whether it has it.
func (r *Repo) Show(ctx context.Context, commit, path string) ([]byte, bool, error) {
	listing, err := r.git().Run(ctx, "ls-tree", "-z", "--end-of-options", commit, path)
	f := strings.Fields(listing) // mode type id path
	if err != nil || len(f) < 3 || f[1] != "blob" || strings.HasSuffix(path, "/") {
		return nil, false, err
	}
	data, err := r.git().output(ctx, "", "cat-file", r.git().argv([]string{"cat-file", "blob", f[2]}))
	return data, err == nil, err
}

// IsAncestor reports whether commit is descendant, or in its history.
func (r *Repo) IsAncestor(ctx context.Context, commit, descendant string) (bool, error) {
	return r.git().holds(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, descendant)
}

// Trailer is what one commit's message says under a trailer's key.
type Trailer struct {
	Commit string
	Parent string // the first
	Values []string
}

// Trailers lists the commits in revRange that have the trailer, oldest first.
func (r *Repo) Trailers(ctx context.Context, revRange, key string) ([]Trailer, error) {
	git := Runner{Dir: r.Root, Config: []string{"trailer.separators=:", "i18n.logOutputEncoding=UTF-8"}}
	format := "--format=%H %P%x00%(trailers:key=" + key + ",valueonly,unfold,separator=%x00)"
	out, err := git.Run(ctx, "rev-list", "--reverse", format, "--end-of-options", revRange, "--")
	var found []Trailer
	for line := range strings.SplitSeq(out, "\n") {
		if ids, values, _ := strings.Cut(line, "\x00"); values != "" {
			commit, parents, _ := strings.Cut(ids, " ")
			parent, _, _ := strings.Cut(parents, " ")
			found = append(found, Trailer{commit, parent, strings.Split(values, "\x00")})
		}
	}
	return found, err
}

// Reverted lists the commits that those in revRange say they revert, as `git revert`
// words it. A revert that was itself reverted does not count.
func (r *Repo) Reverted(ctx context.Context, revRange string) (Commits, error) {
	const lead = "This reverts commit "
	out, err := r.git().Run(ctx, "rev-list", "--topo-order", "--fixed-strings", "--grep="+lead, "--format=%x00%H %b", "--end-of-options", revRange, "--")
	var reverted Commits
	for _, record := range strings.Split(out, "\x00")[1:] { // newest first
		commit, body, _ := strings.Cut(record, " ")
		if reverted.Has(commit) {
			continue
		}
		for _, rest := range strings.Split(body, lead)[1:] {
			if end := strings.IndexAny(rest+"\n", "., \n"); end >= 7 {
				reverted = append(reverted, rest[:end])
			}
		}
	}
	return reverted, err
}

// Commits are ids, which may be abbreviated.
type Commits []string

// Has reports whether one of the ids is a commit's.
func (c Commits) Has(commit string) bool {
	return slices.ContainsFunc(c, func(id string) bool { return strings.HasPrefix(commit, id) })
}

// Renamed lists the files of one commit that another has under a new name.
func (r *Repo) Renamed(ctx context.Context, from, to string) (Paths, error) {
	records, err := r.git().List(ctx, "diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", "--end-of-options", from, to, "--")
	renamed := Paths{}
	for change := range slices.Chunk(records, 3) { // the status, the old name and the new
		renamed[change[1]] = true
	}
	return renamed, err
}

// Tips gives the commit at the end of each local branch.
func (r *Repo) Tips(ctx context.Context) (map[string]string, error) {
	out, err := r.git().Run(ctx, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", heads)
	tips := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		branch, tip, _ := strings.Cut(line, " ")
		tips[branch] = tip
	}
	return tips, err
}
