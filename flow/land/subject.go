package land

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/subject"
	"flowgate/state"
)

// message is a commit's message before it is worded.
type message struct {
	subject.Subject
	trailer string   // the key under which it names its tasks
	keys    []string // those tasks
	body    string   // of a commit that names no task
}

// fullMessage is a message's whole text, under a subject.
func (b *Branch) fullMessage(wording string, m message) string {
	return b.Message(wording, m.trailer, m.keys) + m.body
}

// taskMessage keeps the subject of a Commit line that a person approved, and restyles any other.
func taskMessage(card *state.Card, keys []string) message {
	given := card.Subject != "" && (card.Origin == nil || card.Origin.Change)
	return message{Subject: subject.Subject{Written: card.CommitSubject(), Given: given, Paths: card.Diff.Paths()}, trailer: TaskTrailer, keys: keys}
}

// SubjectRefused means that the repository's commit-msg hook accepts none of the wordings of a subject.
type SubjectRefused struct{ Subject, Output string }

func (e *SubjectRefused) Error() string {
	return "the commit-msg hook refuses \"" + e.Subject + "\", and every other wording that was tried\n" + e.Output
}

// failure is the environment's: a builder has no say in the subject.
func (e *SubjectRefused) failure() *state.Failure {
	return &state.Failure{
		Cause: state.CauseEnvironment, Summary: "the commit-msg hook refuses \"" + e.Subject + "\", and every other wording that was tried",
		Remedy: "Give the task a Commit line that the hook accepts, or change the hook, then `flowgate run`", Output: e.Output,
	}
}

// acceptedForm is the form that the repository's hook last accepted after refusing another.
func (b *Branch) acceptedForm() git.Memory[subject.Form] {
	return git.MemoryOf[subject.Form](b.Repo, "subject")
}

// subjectStyle returns the repository's style. Call it inside WithLock.
func (b *Branch) subjectStyle(ctx context.Context) subject.Style {
	if b.style != nil {
		return *b.style
	}
	// With no history to read, subjects stay as they are written.
	history, _ := git.Runner{Dir: b.Repo.Root}.List(ctx, "log", "-z", "--no-merges", "--no-show-signature", "--max-count=100", "--format=%s", b.Spec.Base, "--")
	b.style = new(subject.Learn(history, []string{b.Spec.Branch, b.Spec.From}))
	if form, known := b.acceptedForm().Load(); known {
		b.style.Form = &form
	}
	return *b.style
}

// reword is called when the hooks have refused a commit. If the message is what they
// refuse, it returns a subject that they accept; otherwise it returns the same subject.
// Probe runs some hooks on a message.
func (b *Branch) reword(ctx context.Context, hooksDir string, m message, first string, probe func(lane.Hooks) error) (string, error) {
	dir, err := messageHooks(hooksDir)
	defer os.RemoveAll(dir)
	if dir == "" || err != nil {
		return first, err
	}
	// Until lanes are set up, a hook that the project installs refuses every wording for want of its own program.
	unready := !ledger.Read(b.Ledger, func(s *state.State) bool { return s.Prepared }) && b.Checks.Project().Commands("").Setup != ""
	if unready {
		return first, nil
	}
	style := b.subjectStyle(ctx)
	var refused []string
	var outputs []string
	var form subject.Form
	for wording, more := first, true; more; wording = form.Word(m.Subject, style.Ticket) {
		err := probe(lane.Hooks{Dir: dir, Message: b.fullMessage(wording, m), Probe: true})
		refusal, isRefusal := errors.AsType[*lane.HookRefused](err)
		switch {
		case !isRefusal && (err != nil || wording == first):
			return first, err
		case !isRefusal:
			b.style.Form = &form
			if m.Given {
				err = b.Ledger.Notice("the commit-msg hook refuses %q, so that commit is called %q", first, wording)
			}
			return wording, errors.Join(err, b.acceptedForm().Store(form))
		}
		refused, outputs = append(refused, wording), append(outputs, refusal.Output)
		form, more = style.Another(m.Subject, refused, strings.Join(outputs, "\n"))
	}
	return "", &SubjectRefused{Subject: first, Output: outputs[0]}
}

// messageHooks makes a temporary folder with only the hooks that see a commit's message,
// or returns "" if there is no commit-msg hook. They are scripts and not links, because
// a hook such as husky's finds its own files from the path that it was started by.
func messageHooks(hooksDir string) (dir string, err error) {
	installed := func(name string) bool {
		info, err := os.Stat(filepath.Join(hooksDir, name))
		return err == nil && info.Mode()&0o111 != 0
	}
	if !installed("commit-msg") {
		return "", nil
	}
	if dir, err = os.MkdirTemp("", "flowgate-hooks-"); err != nil {
		return "", err
	}
	for _, name := range []string{"prepare-commit-msg", "commit-msg"} {
		if installed(name) {
			hook, quoteErr := syntax.Quote(filepath.Join(hooksDir, name), syntax.LangPOSIX)
			err = errors.Join(err, quoteErr, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nexec "+hook+" \"$@\"\n"), 0o700))
		}
	}
	return dir, err
}
