package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"flowgate/flow/proc"
	"flowgate/spec/doc"
)

// queryTimeout bounds a question to a program that involves no model.
const queryTimeout = 20 * time.Second

// program is what the adapters share: how to start an agent, and what to tell
// a person who has to install it or log in.
type program struct {
	Options
	kind   string // for a known agent, also its executable
	name   string
	npm    string
	login  string
	oldest string // the oldest version that we can use
	line   string // the shell line, if the user named the program
	first  string // that line's first word, if it is a plain one
}

// ownProgram reads a user's shell line. A relative program is pinned to where
// flowgate started: a lane may lack it, or hold an agent's edit of it.
func ownProgram(kind, line string) (program, error) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return program{}, fmt.Errorf("--agent-command is not a shell command: %w", err)
	}
	if len(parsed.Stmts) == 0 {
		return program{}, fmt.Errorf("agent %q needs a program: add --agent-command 'PROGRAM ARGS'", kind)
	}
	p := program{kind: kind, name: "The agent command", line: line}
	call, ok := parsed.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || strings.ContainsAny(call.Args[0].Lit(), `~\*?[{`) {
		return p, nil
	}
	word := call.Args[0]
	p.first = word.Lit()
	if path, err := filepath.Abs(p.first); err == nil && strings.Contains(p.first, "/") && exists(path) {
		if quoted, err := syntax.Quote(path, syntax.LangPOSIX); err == nil {
			p.first, p.line = path, line[:word.Pos().Offset()]+quoted+line[word.End().Offset():]
		}
	}
	return p, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// usersOwn reports whether the program is one that the user named with a shell line.
func (p program) usersOwn() bool { return p.line != "" }

// args returns the command line that starts the program.
func (p program) args(flags ...string) []string {
	if p.usersOwn() {
		return proc.ShellArgs(p.line, p.Env)
	}
	return append([]string{p.kind}, flags...)
}

// modelFlag joins flag and value, so that a name with a leading dash stays a value.
func (p program) modelFlag() []string {
	if p.Model == "" {
		return nil
	}
	return []string{"--model=" + p.Model}
}

// Check says whether the program is installed, in a version that we can use.
func (p program) Check(ctx context.Context) error {
	if err := p.checkInstalled(ctx); err != nil || p.oldest == "" {
		return err
	}
	output, _ := p.query(ctx, p.args("--version")...)
	if found := versionLine().FindStringSubmatch(output); found != nil && slices.Compare(versionParts(found[1]), versionParts(p.oldest)) < 0 {
		return fmt.Errorf("%s %s is too old, as flowgate needs %s or later: run `npm install -g %s@latest`", p.name, found[1], p.oldest, p.npm)
	}
	return nil
}

// versionLine matches "2.1.328 (Claude Code)" and "codex-cli 0.169.0", but no number in a warning.
var versionLine = doc.Pattern(`(?m)^(?:[\w-]+ )?(\d+\.\d+\.\d+)\b`)

func versionParts(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part) // only digits get here
		parts = append(parts, number)
	}
	return parts
}

func (p program) checkInstalled(ctx context.Context) error {
	if !p.usersOwn() {
		if _, err := proc.LookPath(p.kind, p.Env); err != nil {
			return fmt.Errorf("%s is not installed: run `npm install -g %s`, or choose another --agent", p.name, p.npm)
		}
		return nil
	}
	if p.first == "" {
		return nil
	}
	if _, failed := p.query(ctx, append(proc.ShellArgs(`command -v -- "$0"`, p.Env), p.first)...); failed {
		return fmt.Errorf("the agent command's program %s is missing or not executable: correct --agent-command", p.first)
	}
	return nil
}

// Describe is for the agents that have no sandbox of their own.
func (p program) Describe() Description {
	d := Description{Name: p.name, Model: p.Model}
	d.Sandbox, d.Sandboxed = p.describeConfinement()
	switch {
	case p.usersOwn():
		d.Name, d.Reports = p.Command, ReportsNothing
	case p.kind == "gemini":
		d.Reports = ReportsTokens
	}
	return d
}

// query runs a short command away from any repository. failed means that it exited with
// an error, and not that it hung or could not start.
func (p program) query(ctx context.Context, args ...string) (output string, failed bool) {
	return p.queryIn(ctx, "/", args...)
}

func (p program) queryIn(ctx context.Context, dir string, args ...string) (output string, failed bool) {
	var out proc.Excerpt
	res, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: dir, Env: p.Env, Stdout: &out, Stderr: &out, Timeout: queryTimeout})
	return out.String(), err == nil && !res.TimedOut && res.Exit != 0
}

func (p program) notLoggedIn() error { return errors.New(p.explain(NotLoggedIn, "")) }
