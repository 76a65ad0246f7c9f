package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"flowgate/flow/forge/github"
	"flowgate/flow/git"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/state"
)

// goalLimit bounds the part of an issue's discussion that every planning prompt carries.
const goalLimit = 80 << 10

// IsIssueURL reports whether a goal is nothing but the address of an issue, on any host.
func IsIssueURL(goal string) bool {
	goal = strings.TrimSpace(goal)
	_, _, ok := github.ParseIssueURL(goal)
	return !strings.ContainsAny(goal, " \t\n") && (ok || otherHostsIssue().MatchString(goal))
}

var otherHostsIssue = doc.Pattern(`^https?://\S+/issues/\d+/?$`)

// Goal is an issue as a spec's goal.
type Goal struct {
	state.Issue
	Text string
	Bug  bool // its labels say so
}

// ReadIssue reads the issue with a number or an address.
func ReadIssue(ctx context.Context, repo *git.Repo, which string) (Goal, error) {
	from, number, err := findIssue(ctx, repo, strings.TrimSpace(which))
	if err != nil {
		return Goal{}, err
	}
	issue, err := from.Issue(ctx, number)
	switch {
	case github.HasStatus(err, http.StatusNotFound):
		return Goal{}, fmt.Errorf("%s has no issue %d, or gh's login may not read it", from, number)
	case err != nil:
		return Goal{}, fmt.Errorf("read issue %d of %s: %w", number, from, err)
	case issue.Pull != nil:
		return Goal{}, fmt.Errorf("number %d of %s is a pull request, not an issue", number, from)
	}
	// People paste logs into issues, and the goal goes into files that are committed.
	title := experience.Redact(strings.Join(strings.Fields(issue.Title), " "), nil)
	return Goal{
		Issue: state.Issue{URL: issue.URL, Title: title},
		Text:  strings.TrimSpace(title + "\n\n" + experience.Redact(discussion(issue), nil)),
		Bug:   slices.ContainsFunc(issue.Labels, func(l struct{ Name string }) bool { return bugLabel().MatchString(l.Name) }),
	}, nil
}

var bugLabel = doc.Pattern(`(?i)^(?:\w+[:/-] ?)?bug$`)

func findIssue(ctx context.Context, repo *git.Repo, which string) (github.Repo, int, error) {
	if IsIssueURL(which) {
		from, number, ok := github.ParseIssueURL(which)
		if !ok || !github.KnownHost(ctx, from.Host) {
			return from, 0, fmt.Errorf("that issue %w, or on a host that gh is not logged in to: give its text as the goal", ErrNotGitHub)
		}
		return from, number, nil
	}
	number, err := strconv.Atoi(strings.TrimPrefix(which, "#"))
	if err != nil || number < 1 {
		return github.Repo{}, 0, fmt.Errorf("--issue takes an issue's number or its URL, not %q", which)
	}
	base, err := baseRemote(ctx, repo, "")
	if err != nil {
		return base.repo, 0, fmt.Errorf("--issue reads from GitHub, but %w", err)
	}
	return base.repo, number, nil
}

// discussion is an issue's text, and the comments of its author and of the
// repository's own people. Anyone can comment, so the others are left out.
func discussion(issue github.Issue) string {
	all := visible(issue.Body)
	for _, comment := range issue.Comments {
		if !comment.ByMember() && comment.User != issue.User {
			continue
		}
		said := fmt.Sprintf("\n\nComment by %s:\n\n%s", comment.User.Login, visible(comment.Body))
		if len(all)+len(said) > goalLimit {
			return all + "\n\n(Later comments are left out.)"
		}
		all += said
	}
	return all
}

var htmlComment = doc.Pattern(`(?s)<!--.*?(?:-->|\z)`)

// visible removes Markdown's HTML comments, which GitHub's page hides: a form's
// hints, or words that are meant for an agent and not for the person who read it.
func visible(markdown string) string {
	source := []byte(doc.Text([]byte(markdown)))
	var shown strings.Builder
	done := 0
	strip := func(start, stop int) {
		shown.Write(source[done:start])
		shown.Write(htmlComment().ReplaceAll(source[start:stop], nil))
		done = stop
	}
	// The walk fails only if its function does.
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := node.(*ast.HTMLBlock); ok && entering && block.Lines().Len() > 0 {
			strip(block.Lines().At(0).Start, max(block.Lines().At(block.Lines().Len()-1).Stop, block.ClosureLine.Stop))
		} else if raw, ok := node.(*ast.RawHTML); ok && entering && raw.Segments.Len() > 0 {
			strip(raw.Segments.At(0).Start, raw.Segments.At(raw.Segments.Len()-1).Stop)
		}
		return ast.WalkContinue, nil
	})
	shown.Write(source[done:])
	return strings.TrimSpace(shown.String())
}
