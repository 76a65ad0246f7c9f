package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/interview"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
	"flowgate/state"
)

const (
	writerTries     = 3
	writerQuestions = 2 // for one document
)

var writers = map[state.Phase]agent.Role{
	state.PhaseResearch: agent.Researcher, state.PhaseRequirements: agent.ProductManager,
	state.PhaseDesign: agent.Architect, state.PhaseTasks: agent.Planner, state.PhaseEpic: agent.Triager,
}

// order is what a writer was given.
type order struct {
	prompt.Write
	draft     []byte
	revisions int
	basis     []string
	comments  []*state.Comment
}

// write has a fresh agent write a document, or edit the text that it has.
func (d *Drafter) write(ctx context.Context, phase state.Phase) error {
	if err := d.Files.Look(ctx); err != nil {
		return err
	}
	if phase == state.PhaseRequirements {
		if err := d.matchAgain(ctx); err != nil {
			return err
		}
	}
	o := ledger.Read(d.Ledger, func(s *state.State) *order { return d.order(s, s.Document(phase)) })
	if o == nil {
		return nil
	}
	if phase == state.PhaseEpic {
		o.Related = d.Related()
	}
	text, err := d.Prompts.Write(o.Write)
	if err != nil {
		return err
	}
	request := calls.Request{Role: writers[phase], Label: filepath.Base(o.Output), Prompt: text, Output: o.Output}
	var written calls.Written
	for range writerTries {
		if written, err = d.ask(ctx, request, o.draft); err != nil {
			return err
		}
		said := reply.Writer(written.Message)
		if said.Question != nil && o.MayAsk && (written.Raw == nil || string(written.Raw) == string(o.draft)) {
			return d.relay(*said.Question, phase)
		}
		if written.Raw != nil {
			return d.deliver(ctx, phase, o, written.Raw, said)
		}
	}
	return d.unlessEdited(phase, o, func(tx *ledger.Tx) {
		tx.Record(&state.WriterFailed{OfDocument: state.OfDocument{Document: phase}, Why: written.Why})
	})
}

// unlessEdited records what a writer came to, unless a person has written the document meanwhile.
func (d *Drafter) unlessEdited(phase state.Phase, o *order, record func(*ledger.Tx)) error {
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		if len(tx.Document(phase).Revisions) == o.revisions {
			record(tx)
		}
		return nil
	})
}

// relay records a writer's question. Where nobody will be asked, the report
// publishes it with its assumed answer, so it is kept free of secrets.
func (d *Drafter) relay(q interview.Question, phase state.Phase) error {
	if ledger.Read(d.Ledger, func(s *state.State) bool { return s.Spec.Quick }) {
		secrets := d.Lanes.Secrets()
		q.Text = experience.Redact(q.Text, secrets)
		for i, option := range q.Options {
			q.Options[i].Text = experience.Redact(option.Text, secrets)
		}
	}
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		ask(tx, state.QuestionWriter, q, phase)
		return nil
	})
}

// order returns nil if a person has written the document meanwhile.
func (d *Drafter) order(s *state.State, document *state.Document) *order {
	if document.Status != state.DocumentPending && document.Status != state.DocumentRevising {
		return nil
	}
	o := &order{draft: d.Files.Bytes(s, document.Phase), revisions: len(document.Revisions), basis: specfiles.Basis(s, document.Phase), comments: document.OpenComments()}
	o.Write = prompt.Write{Spec: d.Files.About(s), Document: string(document.Phase), Output: document.Path, TasksSize: s.Spec.TasksSize, Revision: o.draft != nil}
	if source := s.Spec.Source.Path; source != "" && document.Phase == state.PhaseTasks {
		o.Source = &prompt.Source{Path: source, Text: d.Files.Text(s, state.PhaseDesign)}
	}
	if filepath.IsAbs(o.Output) {
		o.Output = calls.Scratch
	}
	for _, comment := range o.comments {
		o.Comments = append(o.Comments, prompt.Comment{Quote: comment.Quote, Text: comment.Text})
	}
	for _, problem := range document.Errors() {
		o.Lint = append(o.Lint, fmt.Sprintf("line %d: %s", problem.Line, problem.Message))
	}
	for i, hash := range document.Basis {
		if earlier := s.Documents[i]; earlier.Latest().Hash != hash {
			diff := udiff.Unified(earlier.Path, earlier.Path, earlier.Revision(hash).Text, earlier.Latest().Text)
			o.Changes = append(o.Changes, prompt.Change{Document: earlier.Path, Diff: diff})
		}
	}
	for _, card := range s.Cards {
		if card.Status == state.Done {
			o.Finished = append(o.Finished, card.Key)
		}
	}
	for _, q := range s.Questions {
		if q.Document == document.Phase && q.Reply != nil {
			o.Answers = append(o.Answers, prompt.Answer{Question: q.Text, Text: q.Reply.Text, Assumed: q.Reply.Assumed})
		}
	}
	o.MayAsk = len(o.Answers) < writerQuestions
	return o
}

func (d *Drafter) deliver(ctx context.Context, phase state.Phase, o *order, raw []byte, said reply.Written) error {
	written := &state.DocumentWritten{OfDocument: state.OfDocument{Document: phase}, Basis: o.basis}
	d.Ledger.Look(func(s *state.State) {
		var lost []state.Problem
		if phase == state.PhaseTasks && !o.carriesTicks(s) {
			raw, lost = honestTicks(s, raw, o.draft)
		}
		if o.Source != nil {
			lost = append(lost, sourceNotes(o.Source.Path, raw)...)
		}
		written.Revision, written.Problems = specfiles.Revision(raw, false), slices.Concat(lost, specfiles.Lint(s, phase, raw))
	})
	changed := written.Hash != specfiles.Revision(o.draft, false).Hash
	for i, comment := range o.comments {
		// A writer's word that it changed something counts only if the text did change.
		fate := state.Fate{Comment: comment.ID, Changed: changed && (comment.Quote == "" || !strings.Contains(written.Text, comment.Quote))}
		if j := slices.IndexFunc(said.Fates, func(f reply.Fate) bool { return f.Comment == i+1 }); j >= 0 {
			fate.Changed, fate.Note = changed && said.Fates[j].Changed, said.Fates[j].Note
		}
		written.Fates = append(written.Fates, fate)
	}
	if err := d.Files.Put(ctx, o.revisions, written); !errors.Is(err, specfiles.ErrEdited) {
		return err
	}
	return nil // the state still asks for a revision, now of the person's text
}

// honestTicks leaves a planner's plan with just the ticks that it was given:
// its word makes no task done, or undone. It names the finished tasks that are gone.
func honestTicks(s *state.State, raw, given []byte) ([]byte, []state.Problem) {
	p, err := plan.Parse(raw)
	if err != nil {
		return raw, nil
	}
	finished := map[string]string{}
	if earlier, err := plan.Parse(given); err == nil {
		for _, task := range earlier.Tasks {
			if card := s.Card(task.Key); task.Ticked || card != nil && card.Status == state.Done && card.Title == task.Title {
				finished[task.Key] = task.Title
			}
		}
	}
	var edits plan.Edits
	for _, task := range p.Tasks {
		if title, ok := finished[task.Key]; ok && title == task.Title {
			edits.Tick = append(edits.Tick, task.Key)
			delete(finished, task.Key)
		} else if task.Ticked {
			edits.Untick = append(edits.Untick, task.Key)
		}
	}
	var lost []state.Problem
	for _, key := range slices.Sorted(maps.Keys(finished)) {
		lost = append(lost, state.Problem{Line: 1, Error: true, Message: fmt.Sprintf("finished task %s (%s) is gone; put it back as it was", key, finished[key])})
	}
	return p.Edit(edits), lost
}
