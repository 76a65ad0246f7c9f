package agent

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// signalGrace is how long a command may be silent and idle after a closing signal
// before it is taken to have finished. A command has no closing event, and some never exit.
const signalGrace = 5 * time.Second

// command is any program that reads a prompt on stdin and answers on stdout.
type command struct{ program }

func (a command) Run(ctx context.Context, c Call) Result {
	t := a.begin(c)
	// It has no conversation to resume. We cannot see its model either, so we assume that the model had answered before any failure.
	t.Resume, t.modelAnswered = "", true
	var env []string
	if t.program.Model != "" {
		env = append(env, "FLOWGATE_MODEL="+t.program.Model)
	}
	stdout, stderr := &commandOutput{lineWriter{turn: t}}, &lineWriter{turn: t}
	prompt := t.fullPrompt(ctx)
	// A script can't read in its prompt where to work. The other programs start at the
	// top of the lane, because their sandboxes open only the folder that they start in.
	if c.Role == Builder || c.Role == Evaluator {
		t.Dir = filepath.Join(t.Dir, c.Subproject)
	}
	return t.run(ctx, launch{
		args: a.args(), env: env, stdin: strings.NewReader(prompt), stdout: stdout, stderr: stderr,
		readExit: func(exit int) {
			stderr.Close()
			t.outcome = Failed
			if exit == 0 {
				t.outcome = Done
			}
		},
	})
}

// commandOutput is a command's stdout: all of it is the final message.
type commandOutput struct{ lineWriter }

func (a *commandOutput) Write(p []byte) (int, error) {
	t := a.turn
	_, _ = t.message.Write(p)
	t.sawSignal = t.Role.endsWith(&t.message)
	return a.lineWriter.Write(p)
}

// endsWith reports whether m ends with a signal that closes this role's answer.
func (r Role) endsWith(m *message) bool {
	var signals []string
	switch r {
	case Builder:
		signals = []string{"TASK_COMPLETE"}
	case Evaluator:
		signals = []string{"VERIFICATION_PASS", "VERIFICATION_FAIL"}
	case Reviewer:
		signals = []string{"REVIEW_PASS", "REVIEW_FAIL"}
	default:
	}
	end := bytes.TrimRight(m.tail, " \t\r\n")
	return slices.ContainsFunc(signals, func(signal string) bool {
		return bytes.HasSuffix(end, []byte(signal)) && string(bytes.TrimSpace(m.lastLine())) == signal
	})
}

// lineWriter is a writer that shows text, which may come in any pieces, a line at a time.
type lineWriter struct {
	turn *turn
	row  []byte // the start of an unfinished line
}

func (r *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if !r.turn.showing() {
			r.row = r.row[:0]
			break
		}
		r.row = append(r.row, piece[:min(len(piece), maxLine+1-len(r.row))]...)
		if piece[len(piece)-1] == '\n' {
			r.Close()
		}
	}
	return len(p), nil
}

// Close shows the unfinished line.
func (r *lineWriter) Close() error {
	if len(r.row) > 0 {
		r.turn.show(KindText, "", string(r.row))
		r.row = r.row[:0]
	}
	return nil
}
