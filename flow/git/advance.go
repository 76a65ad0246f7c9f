package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Landing is a fast-forward of a branch.
type Landing struct {
	Branch, From, To string
	// Own are the coordinator's files and folders. Whatever they hold on disk,
	// they are never in the way and never written.
	Own []string
}

// Landed is the reason that the reflog gives for a landing.
const Landed = "flowgate: land"

// ErrMoved means that the branch is no longer where the landing starts.
var ErrMoved = errors.New("the branch has moved")

// InTheWay means that a landing must wait for the user. Nothing was changed.
type InTheWay struct {
	Paths  []string // the user's files that it would overwrite
	Reason string   // or else what the checkout is busy with, and the way out
}

func (e *InTheWay) Error() string {
	if len(e.Paths) == 0 {
		return e.Reason
	}
	return "your uncommitted files are in the way: commit, stash or move " + strings.Join(e.Paths, ", ")
}

// Advance moves the branch from From to To, and with it the checkout that has
// the branch, if any. It fails with ErrMoved or *InTheWay, having changed
// nothing. A branch that is at To already is left alone.
func (r *Repo) Advance(ctx context.Context, l Landing) error {
	var (
		tip, dir string
		edits    []edit
		forward  bool
		reads    errgroup.Group
	)
	reads.Go(func() (err error) { tip, dir, err = r.locate(ctx, l.Branch); return err })
	reads.Go(func() (err error) { edits, forward, err = r.step(ctx, l.From, l.To); return err })
	switch err := reads.Wait(); {
	case err != nil || tip == l.To:
		return err
	case tip == "":
		return branchGone(l.Branch, l.From)
	case tip != l.From:
		return ErrMoved
	case !forward:
		return fmt.Errorf("won't move %s: %.12s doesn't build on %.12s", l.Branch, l.To, l.From)
	}
	if op, ok := r.detachedFrom(l.Branch); ok {
		return &InTheWay{Reason: op.String()}
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); dir == "" || errors.Is(err, fs.ErrNotExist) {
		_, err := r.uninterruptible().Run(ctx, "update-ref", "-m", Landed, heads+l.Branch, l.To, l.From)
		return r.explainRefusal(ctx, l, err)
	}
	checkout := r
	if dir != r.Root {
		var err error
		if checkout, err = Open(ctx, dir); err != nil {
			return err
		}
	}
	return checkout.advanceCheckout(ctx, l, edits)
}

// step returns the edits between two commits, and whether the second descends from the first.
// Nearly always it is a direct child, and then one git command answers both.
func (r *Repo) step(ctx context.Context, from, to string) (edits []edit, forward bool, err error) {
	records, err := r.git().List(ctx, diffTree("--always", "--parents", "--end-of-options", to, "--")...)
	if err == nil && len(records) > 0 && records[0] == to+" "+from {
		return parseEdits(records[1:]), true, nil
	}
	if edits, err = r.edits(ctx, from, to); err != nil {
		return nil, false, err
	}
	forward, err = r.IsAncestor(ctx, from, to)
	return edits, forward, err
}

// FilesToWatch lists the files that change when a person unblocks a landing on
// branch: the paths themselves, and git's state of the checkout that has the branch.
func (r *Repo) FilesToWatch(ctx context.Context, branch string, way *InTheWay) []string {
	var files []string
	for _, gitDir := range r.gitDirs() {
		if head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD")); gitDir == r.GitDir || strings.TrimSpace(string(head)) == "ref: "+heads+branch || returnsTo(gitDir, branch) {
			files = append(files, gitDir, filepath.Join(gitDir, "index"))
		}
	}
	_, dir, _ := r.locate(ctx, branch) // without it, this checkout is the best guess
	for _, path := range way.Paths {
		files = append(files, filepath.Join(cmp.Or(dir, r.Root), path))
	}
	return files
}

// explainRefusal explains git's refusal to move the branch.
func (r *Repo) explainRefusal(ctx context.Context, l Landing, refusal error) error {
	if ExitCode(refusal) == 0 {
		return refusal
	}
	if tip, err := r.Tip(ctx, l.Branch); err == nil && tip != l.From {
		return ErrMoved
	}
	return &InTheWay{Reason: refusal.Error()}
}

// landScript is one process, so that it finishes even if we are killed. It
// holds the index's lock throughout, and builds the new index in the lock file
// as git itself does, starting while the branch moves. That moves by name, never
// through HEAD, and the files follow only if HEAD came along: a user who
// switches meanwhile keeps both their branch and their files.
const landScript = `
index=$1 ref=$2 from=$3 to=$4 old=$5 own=$6
PATH=$PATH:/usr/bin:/bin # for cp, mv and rm, however bare ours is
g() { git -c core.hooksPath=/dev/null -c submodule.recurse=false -c core.fsync=all "$@"; }
set -C
true >"$index.lock" || exit 10
trap 'wait; rm -f "$index.lock"' EXIT
export GIT_INDEX_FILE="$index.lock"
exec 3<&0
cp -p "$index" "$index.lock" && { test "$own" = 0 || g update-index -z --index-info <&3; } &
g update-ref -m "` + Landed + `" "$ref" "$to" "$from" || exit 11
read -r head <"${index%/*}/HEAD"
test "$head" = "ref: $ref" || test "$(g rev-parse HEAD)" = "$to" || exit 0
if wait $! &&
	{ g read-tree -m -u "$old" "$to" 2>/dev/null || { g update-index -q --refresh; g read-tree -m -u "$old" "$to"; }; }
then
	trap - EXIT
	exec mv -f "$index.lock" "$index"
fi
g update-ref -m "flowgate: take back a landing" "$ref" "$from" "$to"
exit 12
`

// The script's exit statuses that have a meaning of their own.
const (
	indexLocked  = 10
	filesRefused = 12
)

func (r *Repo) advanceCheckout(ctx context.Context, l Landing, edits []edit) error {
	if op, ok := underWay(r.GitDir); ok {
		return &InTheWay{Reason: op.String()}
	}
	own := NewPaths(l.Own...)
	theirs := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return own.Covers(e.Path) })
	if err := r.checkObstacles(ctx, theirs); err != nil {
		return err
	}
	// The two-way merge leaves a file alone once the index has To's version. A
	// deletion can't be staged like that, so the merge mustn't see it at all.
	staged, old := indexInfo(edits, own), l.From
	if slices.ContainsFunc(edits, func(e edit) bool { return e.Status == Deleted && own.Covers(e.Path) }) {
		var err error
		if old, err = r.Graft(ctx, l.From, l.To, own); err != nil {
			return err
		}
	}
	index := filepath.Join(r.GitDir, "index")
	if err := cmp.Or(checkDiskSpace(r.GitDir), checkDiskSpace(r.Root)); err != nil {
		return err
	}
	argv := []string{"/bin/sh", "-c", landScript, "sh", index, heads + l.Branch, l.From, l.To, old, fmt.Sprint(len(staged))}
	_, err := r.uninterruptible().output(ctx, terminated(staged), "landing", argv)
	switch ExitCode(err) {
	case indexLocked:
		return &InTheWay{Reason: "another git command is using the checkout: if none is running, delete " + index + ".lock"}
	case filesRefused:
		if paths, _ := r.changedAmong(ctx, theirs); len(paths) > 0 {
			return &InTheWay{Paths: paths}
		}
	}
	return r.explainRefusal(ctx, l, err)
}

// checkDiskSpace refuses a disk that is nearly full. A landing that fills it halfway
// can be neither finished nor taken back.
func checkDiskSpace(dir string) error {
	const least = 16 << 20
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < least {
		return fmt.Errorf("the disk of %s has less than %d MiB free; nothing is lost: make room, then `flowgate run`", dir, least>>20)
	}
	return nil
}
