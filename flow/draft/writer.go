package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/reply"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/interview"
	"flowgate/spec/plan"
	"flowgate/state"
)

const (
	writeJob    = "write"
	writerTries = 3
)

var writers = map[state.Phase]agent.Role{
	state.PhaseResearch: agent.Researcher, state.PhaseRequirements: agent.ProductManager,
	state.PhaseDesign: agent.Architect, state.PhaseTasks: agent.Planner, state.PhaseEpic: agent.Triager,
}

// write has an agent write a document, or edit the text that it has. No call is
// needed if the document was drafted ahead from the texts that are now approved.
func (d *Drafter) write(ctx context.Context, phase state.Phase) error {
	if err := d.Files.ReadEdits(ctx); err != nil {
		return err
	}
	if err := d.matchSkillsAgain(ctx, phase); err != nil {
		return err
	}
	req := ledger.Read(d.Ledger, func(s *state.State) *writeRequest {
		// A person's edit may have written this document, or reopened an earlier one.
		document := s.Document(phase)
		if document != s.Current() || document.Status != state.DocumentPending && document.Status != state.DocumentRevising {
			return nil
		}
		return d.newWriteRequest(s, document)
	})
	switch {
	case req == nil:
		return nil
	case req.drafted != nil && req.drafted.Question != nil:
		return d.askPerson(*req.drafted.Question)
	case req.drafted != nil && req.drafted.Draft != nil:
		return d.saveWritten(ctx, phase, req, req.draft, reply.Written{})
	}
	var why string
	for range writerTries {
		written, err := d.callWriter(ctx, phase, req)
		if err != nil {
			return err
		}
		parsed := reply.Writer(written.Message)
		if q := req.question(written, parsed); q != nil {
			return d.askPerson(*d.writersQuestion(*q, phase))
		}
		if why = written.Why; written.Raw != nil {
			return d.saveWritten(ctx, phase, req, written.Raw, parsed)
		}
	}
	return d.unlessEdited(phase, req, func(tx *ledger.Tx) {
		tx.Record(&state.WriterFailed{OfDocument: state.OfDocument{Document: phase}, Why: why})
	})
}

func (d *Drafter) callWriter(ctx context.Context, phase state.Phase, req *writeRequest) (calls.Written, error) {
	if phase == state.PhaseEpic {
		req.Related = d.Related()
	}
	if phase == state.PhaseTasks {
		req.Spec.Subjects = d.Files.Subjects(ctx)
		var err error
		if req.Experience, err = d.planningLessons(); err != nil {
			return calls.Written{}, err
		}
	}
	text, err := d.Prompts.Write(req.Write)
	if err != nil {
		return calls.Written{}, err
	}
	request := calls.Request{Role: writers[phase], Label: filepath.Base(req.Output), Prompt: text, Output: req.Output}
	if req.draft != nil || len(req.Answers) > 0 {
		request.Resume = ledger.Read(d.Ledger, func(s *state.State) int { return s.LastCall(string(request.Role), "", request.Label) })
	}
	if req.ahead {
		// Nobody needs it yet, so it must not pause the spec for a budget or a limit.
		request.Ahead, request.Optional = phase, true
	}
	return d.ask(ctx, request, req.draft)
}

// writersQuestion makes a writer's question ready to be asked. Where nobody will be
// asked, the report publishes it with its assumed answer, so it is kept free of secrets.
func (d *Drafter) writersQuestion(q interview.Question, phase state.Phase) *state.Question {
	if ledger.Read(d.Ledger, func(s *state.State) bool { return s.Spec.Quick }) {
		q.Text = d.Lanes.Redact(q.Text)
		for i, option := range q.Options {
			q.Options[i].Text = d.Lanes.Redact(option.Text)
		}
	}
	asked := question(state.QuestionWriter, q)
	asked.Document = phase
	return &asked
}

func (d *Drafter) askPerson(q state.Question) error {
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		q.ID = tx.Seq + 1
		tx.Record(&state.Asked{Question: q})
		return nil
	})
}

// unlessEdited records a writer's result, unless a person has written the document meanwhile.
func (d *Drafter) unlessEdited(phase state.Phase, req *writeRequest, record func(*ledger.Tx)) error {
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		if len(tx.Document(phase).Revisions) == req.revisions {
			record(tx)
		}
		return nil
	})
}

func (d *Drafter) saveWritten(ctx context.Context, phase state.Phase, req *writeRequest, raw []byte, parsed reply.Written) error {
	written := &state.DocumentWritten{OfDocument: state.OfDocument{Document: phase}, Basis: req.basis}
	d.Ledger.View(func(s *state.State) {
		var lost []state.Problem
		if phase == state.PhaseTasks && !req.keepsSourceTicks(s) {
			raw, lost = restoreTicks(s, raw, d.Files.Bytes(s, phase))
		}
		if req.Source != nil {
			lost = append(lost, sourceNotes(req.Source.Path, raw)...)
		}
		written.Revision, written.Problems = specfiles.Revision(raw, false), slices.Concat(lost, specfiles.Lint(s, phase, raw))
	})
	written.Ahead = req.drafted != nil && req.drafted.Draft != nil
	changed := written.Hash != specfiles.Revision(req.draft, false).Hash
	for i, comment := range req.comments {
		// A writer's claim that it changed something counts only if the text did change.
		fate := state.Fate{Comment: comment.ID, Changed: changed && (comment.Quote == "" || !strings.Contains(written.Text, comment.Quote))}
		if j := slices.IndexFunc(parsed.Fates, func(f reply.Fate) bool { return f.Comment == i+1 }); j >= 0 {
			fate.Changed, fate.Note = changed && parsed.Fates[j].Changed, parsed.Fates[j].Note
		}
		written.Fates = append(written.Fates, fate)
	}
	if err := d.Files.Put(ctx, req.revisions, written); !errors.Is(err, specfiles.ErrEdited) {
		return err
	}
	return nil // the state still asks for a revision, now of the person's text
}

// restoreTicks gives a planner's plan exactly the ticks of the plan before it, as
// only proof makes a task done. It reports each finished task that the planner dropped.
func restoreTicks(s *state.State, raw, given []byte) ([]byte, []state.Problem) {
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
