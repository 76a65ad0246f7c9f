// Package demo is a scratch project, and an agent that replays a recorded story
// on it. Only the agent's words are recorded: its edits, its commands and all
// that the coordinator makes of them are real.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"flowgate/assets"
	"flowgate/flow/control"
	"flowgate/flow/git"
)

// ownConfig outranks the user's git settings, for later commands too.
const ownConfig = `[user]
	name = Demo
	email = demo@example.com
[core]
	hooksPath = /dev/null
	excludesFile = /dev/null
	attributesFile = /dev/null
	autocrlf = false
	fsmonitor = false
[commit]
	gpgSign = false
[maintenance]
	auto = false
`

// Create makes the project in a new temporary folder, and returns its root.
func Create(ctx context.Context) (string, error) {
	scratch, err := os.MkdirTemp("", "flowgate-demo-")
	if err != nil {
		return "", fmt.Errorf("make the demo's folder: %w; set TMPDIR to one that you can write in", err)
	}
	root := filepath.Join(scratch, "punch")
	if err := populate(ctx, root); err != nil {
		return "", errors.Join(fmt.Errorf("make the demo's project: %w", err), os.RemoveAll(scratch))
	}
	return root, nil
}

func populate(ctx context.Context, root string) error {
	project, _ := fs.Sub(assets.Demo, "demo/project") // the path is well formed
	if err := os.CopyFS(root, project); err != nil {
		return err
	}
	if err := os.Chmod(filepath.Join(root, "punch"), 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(root, ".git"), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, ".git", "demo.config"), []byte(ownConfig), 0o644); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"config", "--local", "include.path", "demo.config"},
		{"add", "."},
		{"commit", "--quiet", "--message=feat: keep a timesheet"},
	} {
		if _, err := (git.Runner{Dir: root}).Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// Start asks for the spec that the story is about.
func Start() control.Start {
	return control.Start{Goal: story().Goal, Name: story().Name, Place: control.NewBranch, Size: control.Full, Demo: true}
}
