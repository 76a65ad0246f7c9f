package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	checkpointID = doc.Pattern(`^(?:V\d|VE)[^.]*$`)
	// remoteCommand matches, at the start of a command, what needs the pushed branch or its pull request.
	remoteCommand = doc.Pattern("(?m)(?:^|`|&& |\\$\\()\\s*(gh pr (?:create|checks|view|ready|merge|status)|gh run (?:watch|list|view)|git push)\\b")
)

// inferKind works out the kinds that have no tag. The words of a title never
// decide one, since a task of the wrong kind would not be built.
func (t *Task) inferKind(it *item, dialect string) {
	switch {
	case it.human:
		t.Kind = Human
	case t.Kind != Ordinary && t.Kind != Verify:
	case t.ID == "VF" || t.Kind == Verify && strings.HasPrefix(t.Title, "VF "):
		t.Kind = Reality
	case checkpointID().MatchString(t.ID) && (dialect == CurdX || t.Check.Text != ""):
		t.Kind = Verify
	}
	if (t.Kind == Ordinary || t.Kind == Verify) && t.onlyDelivers() {
		t.Kind = Delivery
	}
	if command := remoteIn(t.Check.Command); command != "" && t.Kind != Delivery {
		t.Check = Check{Text: t.Check.Text, Judged: true, Why: "its Verify needs the remote for `" + command + "`, and a lane has none"}
	}
}

// onlyDelivers reports whether a task says itself that it changes nothing, and can be
// shown to be done only on the remote. Having no Files is no such statement: whether
// that task is for delivery is left to the planner who completes the plan.
func (t *Task) onlyDelivers() bool {
	if !t.NoCommit {
		return t.Kind == Verify && len(t.Files) == 0 && remoteIn(t.Check.Text) != ""
	}
	return remoteIn(t.Check.Text) != "" || t.Check.Judged && len(t.Files) == 0 && slices.Contains([]string{"git push", "gh pr create"}, remoteIn(t.Do))
}

// remoteIn returns the first command in a text that needs the remote, or "".
// A text that sets up a repository of its own pushes to that.
func remoteIn(text string) string {
	if !strings.Contains(text, "gh ") && !strings.Contains(text, "git push") || strings.Contains(text, "git init") || strings.Contains(text, "git remote add") {
		return ""
	}
	if m := remoteCommand().FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}
