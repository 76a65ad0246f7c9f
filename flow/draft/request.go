package draft

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/interview"
	"flowgate/state"
)

// writerQuestions is the most that a writer may ask about one document.
const writerQuestions = 2

// writeRequest is what a document's writer is given.
type writeRequest struct {
	prompt.Write
	draft     []byte // the text to edit; nil for a first draft
	revisions int    // how many the document had
	basis     []string
	comments  []*state.Comment

	ahead   bool                // the document's turn has not come yet
	drafted *state.DraftedAhead // a draft ahead that already is all that the request asks for
}

func (d *Drafter) newWriteRequest(s *state.State, document *state.Document) *writeRequest {
	req := &writeRequest{draft: d.Files.Bytes(s, document.Phase), revisions: len(document.Revisions), basis: s.Sources(document), comments: document.OpenComments()}
	req.Write = prompt.Write{
		Spec: d.Files.About(s), Document: string(document.Phase), Output: document.Path, TasksSize: s.Spec.TasksSize,
		Small: s.Small(), Lint: lintErrors(document.Problems),
	}
	writtenFrom := document.Basis
	// A document that is not stale is being revised for another reason, which a draft ahead knows nothing of.
	if ahead := document.Ahead; ahead != nil && (document.Latest() == nil || s.Stale(document)) {
		if ahead.Draft != nil {
			req.draft, writtenFrom, req.Lint = ahead.Draft.Bytes(), ahead.Basis, nil
		}
		if len(req.comments) == 0 {
			req.drafted = s.UpToDateAhead(document)
		}
	}
	req.Revision, req.WasSmall, req.Changes = req.draft != nil, slices.Contains(writtenFrom, ""), changesSince(s, writtenFrom)
	if source := s.Spec.Source.Path; source != "" && document.Phase == state.PhaseTasks {
		req.Source = &prompt.Source{Path: source, Text: d.Files.Text(s, state.PhaseDesign)}
	}
	if filepath.IsAbs(req.Output) {
		req.Output = calls.Scratch
	}
	for _, comment := range req.comments {
		req.Comments = append(req.Comments, prompt.Comment{Quote: comment.Quote, Text: comment.Text})
	}
	for _, card := range s.Cards {
		if card.Status == state.Done {
			req.Finished = append(req.Finished, card.Key)
		}
	}
	for _, q := range s.Questions {
		if q.Document == document.Phase && q.Reply != nil {
			req.Answers = append(req.Answers, prompt.Answer{Question: q.Text, Text: q.Reply.Text, Assumed: q.Reply.Assumed})
		}
	}
	req.MayAsk = len(req.Answers) < writerQuestions
	return req
}

// changesSince compares the earlier documents with the texts that had these hashes.
func changesSince(s *state.State, hashes []string) (changes []prompt.Change) {
	for i, hash := range hashes {
		earlier := s.Documents[i]
		if was := earlier.Revision(hash); was != nil && hash != earlier.Latest().Hash {
			changes = append(changes, prompt.Change{Document: earlier.Path, Diff: udiff.Unified(earlier.Path, earlier.Path, was.Text, earlier.Latest().Text)})
		}
	}
	return changes
}

func lintErrors(problems []state.Problem) (lines []string) {
	for _, problem := range problems {
		if problem.Error {
			lines = append(lines, fmt.Sprintf("line %d: %s", problem.Line, problem.Message))
		}
	}
	return lines
}

// question is what a writer asked in place of writing, or nil.
func (req *writeRequest) question(written calls.Written, parsed reply.Written) *interview.Question {
	if !req.MayAsk || written.Raw != nil && string(written.Raw) != string(req.draft) {
		return nil
	}
	return parsed.Question
}
