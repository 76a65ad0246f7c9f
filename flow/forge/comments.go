package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/change"
	"flowgate/flow/forge/github"
	"flowgate/flow/ledger"
	"flowgate/flow/report"
	"flowgate/spec/doc"
	"flowgate/state"
)

// We post under the user's own login, so this hidden last line is what tells our
// replies from their comments. It names the comment that was answered.
const replyMark = "\n\n<!-- flowgate reply to %s -->"

var endsInMark = doc.Pattern(`(?:^|\n)<!-- flowgate reply to (\S+) -->\s*$`)

const (
	commentPrefix = "comment/" // of a comment's external name
	commentLimit  = 6000
)

// pullComment is a comment on the pull request, as a change request.
type pullComment struct {
	state.ChangeRequest
	comment    string
	thread     string // empty for a review's summary, and in the conversation
	answered   bool   // our reply is on GitHub
	superseded bool   // a later comment's request covers this one
}

// pullComments lists the comments that are still open. A colleague's review asks for a
// change by itself. All else is held until a person accepts it.
func pullComments(status github.Status, redact func(string) string) (all []pullComment) {
	for _, thread := range status.Threads {
		if !thread.IsResolved {
			all = append(all, threadComments(thread)...)
		}
	}
	answered := answeredIn(status.Comments)
	for _, comment := range visibleComments(slices.Concat(status.Reviews, status.Comments)) {
		if comment.State == "APPROVED" || comment.State == "DISMISSED" {
			continue
		}
		r := newPullComment(comment, answered)
		r.Held = comment.State != "CHANGES_REQUESTED" || !comment.ByWriter() || approvedSince(status.Reviews, comment)
		all = append(all, r)
	}
	for i := range all {
		all[i].Text, all[i].Quote = truncate(redact(all[i].Text)), redact(all[i].Quote)
	}
	return all
}

// approvedSince reports whether a review's author has approved in a later one.
func approvedSince(reviews []github.Comment, review github.Comment) bool {
	later := reviews[slices.Index(reviews, review)+1:]
	return slices.ContainsFunc(later, func(c github.Comment) bool { return c.Author == review.Author && c.State == "APPROVED" })
}

func threadComments(thread github.Thread) (all []pullComment) {
	answered, last := answeredIn(thread.Comments), -1
	var history []string // what the planner may read of the thread so far
	for _, comment := range thread.Comments {
		if endsInMark().MatchString(comment.Body) && comment.ByViewer {
			history = append(history, "flowgate replied: "+visible(comment.Body))
		}
		if len(visibleComments([]github.Comment{comment})) == 0 {
			continue
		}
		r := newPullComment(comment, answered)
		r.thread, r.CodeLine, r.Quote = thread.ID, state.CodeLine{File: thread.Path, Line: thread.Line}, lastLine(comment.DiffHunk)
		if r.Held = !comment.ByWriter() && !comment.ByViewer; r.Held {
			history, all = append(history, "(A comment by someone without write access is left out.)"), append(all, r)
			continue
		}
		said := comment.Login() + ": " + r.Text
		if len(history) > 0 {
			r.Text += "\n\nEarlier in the thread:\n\n" + strings.Join(history, "\n\n")
		}
		// The user who joins someone else's thread is handling it themselves.
		r.Held = comment.ByViewer && !thread.Comments[0].ByViewer
		if last >= 0 {
			all[last].superseded = true
		}
		last, history, all = len(all), append(history, said), append(all, r)
	}
	return all
}

// visibleComments drops what nobody has said: a review that is not submitted, a hidden or empty comment, and any flowgate's replies.
func visibleComments(comments []github.Comment) []github.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c github.Comment) bool {
		return c.State == "PENDING" || c.IsMinimized || endsInMark().MatchString(c.Body) || visible(c.Body) == ""
	})
}

// answeredIn gives the ids of the comments that our own replies name.
func answeredIn(comments []github.Comment) map[string]bool {
	answered := map[string]bool{}
	for _, comment := range comments {
		if m := endsInMark().FindStringSubmatch(comment.Body); m != nil && comment.ByViewer {
			answered[m[1]] = true
		}
	}
	return answered
}

func newPullComment(c github.Comment, answered map[string]bool) pullComment {
	return pullComment{comment: c.ID, answered: answered[c.ID], ChangeRequest: state.ChangeRequest{
		Source: state.FromThread, Text: visible(c.Body), By: c.Login(), External: commentPrefix + c.ID, URL: c.URL, Untrusted: true, Unattended: true,
	}}
}

// lastLine is the line that a comment is on: GitHub ends its hunk there.
func lastLine(hunk string) string {
	line := hunk[strings.LastIndexByte(hunk, '\n')+1:]
	return line[min(1, len(line)):]
}

func truncate(text string) string {
	if len(text) <= commentLimit {
		return text
	}
	return strings.ToValidUTF8(text[:commentLimit], "") + "\n(The rest is left out.)"
}

// recordComments shows the held comments at once, and keeps the others for the next round.
// A held one whose comment is resolved or deleted goes away again.
func (p *poll) recordComments(tx *ledger.Tx) error {
	open := map[string]bool{}
	for _, r := range p.pullComments {
		switch open[r.External] = true; {
		case r.answered || r.superseded || tx.Changes.External(r.External) != nil:
		case !r.Held:
			p.requests = append(p.requests, r.ChangeRequest)
		default:
			if _, err := change.Add(tx, r.ChangeRequest); err != nil {
				return err
			}
		}
	}
	var gone []int
	for _, r := range tx.Changes.Requests {
		if strings.HasPrefix(r.External, commentPrefix) && !open[r.External] && tx.ChangeFate(r).Status == state.ChangeHeld {
			gone = append(gone, r.ID)
		}
	}
	if len(gone) > 0 {
		tx.Record(&state.ChangesWithdrawn{Requests: gone})
	}
	return nil
}

// reply tells each author what became of their comment. The commits that it names are pushed by now.
func (p *poll) reply(ctx context.Context) error {
	for _, r := range p.pullComments {
		replied, body := &state.PullReplied{}, ""
		p.Ledger.View(func(s *state.State) {
			if request := s.Changes.External(r.External); request != nil && !slices.Contains(s.Pull.Replied, request.ID) {
				replied.Request, body = request.ID, p.replyText(s, s.ChangeFate(request))
			}
		})
		if body == "" {
			continue
		}
		if r.thread == "" {
			body = "In reply to " + r.URL + "\n\n" + body
		}
		if !r.answered {
			err := p.baseRepo.Reply(ctx, p.pull().Number, r.thread, body+fmt.Sprintf(replyMark, r.comment))
			if github.Refused(err) {
				replied.Refused = err.Error() // as when the conversation is locked
			} else if err != nil {
				return err
			}
		}
		if err := p.Ledger.Record(replied); err != nil {
			return err
		}
	}
	return nil
}

// replyText is empty while a request's fate is open. An agent's words are posted as
// plain text, so that they can mention nobody and load nothing.
func (p *poll) replyText(s *state.State, fate state.ChangeFate) string {
	const signature = "\n\n_Written by flowgate._"
	const longest = 2000
	switch fate.Status {
	case state.ChangeDeclined:
		return "No change was made. " + report.Plain(p.Redact(fate.Reply), longest) + signature
	case state.ChangeLanded:
		var tasks []string
		for _, key := range fate.Tasks {
			card := s.Card(key)
			title := report.Plain(p.Redact(card.Title), longest)
			tasks = append(tasks, fmt.Sprintf("- %s (%s, %s)", title, cmp.Or(card.Commit, "no commit"), report.FateOf(card)))
		}
		return "This is addressed:\n\n" + strings.Join(tasks, "\n") + signature
	default:
		return ""
	}
}
