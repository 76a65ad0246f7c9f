package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"flowgate/flow/proc"
)

// askTimeout bounds a question to a program that involves no model.
const askTimeout = 20 * time.Second

// program is what the adapters share: how to start an agent, and what to tell
// a person who has to install it or log in.
type program struct {
	Options
	kind  string // for a known agent, also its executable
	name  string
	npm   string
	login string
	line  string // for a user's own: the shell line
	first string // and its program, if that is a plain word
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

// args returns the command line that starts the program.
func (p program) args(flags ...string) []string {
	if p.line != "" {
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

// Check says whether the program is there, for those that cannot be asked about their login.
func (p program) Check(ctx context.Context) error {
	if p.line == "" {
		if _, err := proc.LookPath(p.kind, p.Env); err != nil {
			return fmt.Errorf("%s is not installed: run `npm install -g %s`, or choose another --agent", p.name, p.npm)
		}
		return nil
	}
	if p.first == "" {
		return nil
	}
	if _, no := p.ask(ctx, append(proc.ShellArgs(`command -v -- "$0"`, p.Env), p.first)...); no {
		return fmt.Errorf("the agent command's program %s is missing or not executable: correct --agent-command", p.first)
	}
	return nil
}

// Describe serves the agents that have no sandbox of their own.
func (p program) Describe() Description {
	name := p.name
	if p.line != "" {
		name = p.Command
	}
	return Description{name, p.Model, "No sandbox: builders' commands run with your rights."}
}

// ask runs a short command away from any repository. no is a plain refusal: a
// program that hangs or cannot start has not answered.
func (p program) ask(ctx context.Context, args ...string) (said string, no bool) {
	var out proc.Excerpt
	res, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: "/", Env: p.Env, Stdout: &out, Stderr: &out, Timeout: askTimeout})
	return out.String(), err == nil && !res.TimedOut && res.Exit != 0
}

func (p program) notLoggedIn() error { return errors.New(p.explain(NotLoggedIn, "")) }
