package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Rewrite returns a tree like commit's, but with data in one of its files. It
// needs no index, so its cost follows the file's depth and not the tree's size.
// The file must be there already, and keeps its mode.
func (r Runner) Rewrite(ctx context.Context, commit, file string, data []byte) (string, error) {
	names := strings.Split(file, "/")
	trees := make([][]byte, len(names)) // from the top down to the file's folder
	var object string
	var steps errgroup.Group
	steps.Go(func() (err error) {
		object, err = r.Feed(ctx, string(data), "hash-object", "-w", "--stdin", "--path", file)
		return err
	})
	for i := range trees {
		steps.Go(func() (err error) {
			trees[i], err = r.output(ctx, "", "cat-file", r.argv([]string{"cat-file", "tree", commit + ":" + path.Join(names[:i]...)}))
			return err
		})
	}
	err := steps.Wait()
	for i := len(trees) - 1; i >= 0 && err == nil; i-- {
		if !repoint(trees[i], names[i], object) {
			return "", fmt.Errorf("%s is not a plain file in %.12s", file, commit)
		}
		object, err = r.Feed(ctx, string(trees[i]), "hash-object", "-w", "--stdin", "-t", "tree")
	}
	return object, err
}

// repoint makes the entry of that name hold object, and reports whether tree has
// one. Each entry is "mode name", a NUL, and an object's name in binary.
func repoint(tree []byte, name, object string) bool {
	id, _ := hex.DecodeString(object)
	for {
		entry, rest, _ := bytes.Cut(tree, []byte{0})
		if len(id) == 0 || len(rest) < len(id) {
			return false
		}
		if mode, found, _ := strings.Cut(string(entry), " "); found == name {
			copy(rest, id)
			return mode != linkMode && mode != submoduleMode
		}
		tree = rest[len(id):]
	}
}
