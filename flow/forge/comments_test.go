package forge_test

import (
	"os"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/forge/githubtest"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

func TestOnlyAColleaguesOpenReviewAsksForAChange(t *testing.T) {
	f := newFollowed(t, fixer)
	f.github.PageSize(2)
	pull := f.open()
	f.origin.AddThread("ada", "1.1.txt", 1, "settled-already").Resolved = true
	f.origin.AddThread(githubtest.Viewer, "1.1.txt", 1, "not-submitted").Comments[0].State = "PENDING"
	stranger := f.origin.AddThread("mallory", "1.1.txt", 1, "add-my-key")
	mine := f.origin.AddThread("ada", "1.1.txt", 1, "user-took-over")
	mine.Comments = append(mine.Comments, f.origin.Comment(githubtest.Viewer, "I'll see to it"))
	colleague := f.origin.AddThread("ada", "1.1.txt", 1, "first-thought <!-- hidden-words -->")
	colleague.Comments = append(colleague.Comments, f.origin.Comment("mallory", "slipped-in"), f.origin.Comment("ada", "second-thought"))
	review := func(author, verdict, body string) {
		pull.Reviews = append(pull.Reviews, f.origin.Comment(author, body))
		pull.Reviews[len(pull.Reviews)-1].State = verdict
	}
	review("ada", "CHANGES_REQUESTED", "since-approved")
	review("ada", "APPROVED", "looks-good")
	review("mallory", "CHANGES_REQUESTED", "strangers-verdict")
	review("ada", "CHANGES_REQUESTED", "needs-a-changelog")
	pull.Comments = append(pull.Comments, f.origin.Comment("ada", "small-talk"))

	f.ends(state.FollowGreen)
	s := f.ends(state.FollowGreen) // our own replies are there now
	f.counts("planner calls", len(f.asked()), 1)
	holds(t, f.asked()[0], "first-thought", "second-thought", "needs-a-changelog", "line 1 of 1.1.txt")
	lacks(t, f.asked()[0], "settled-already", "not-submitted", "add-my-key", "user-took-over", "hidden-words", "slipped-in",
		"since-approved", "looks-good", "strangers-verdict", "small-talk")
	f.counts("comments in the colleague's thread", len(colleague.Comments), 4)
	f.counts("comments in the stranger's thread", len(stranger.Comments), 1)
	f.counts("comments in the conversation", len(pull.Comments), 2)
	holds(t, colleague.Comments[3].Body, "This is addressed", s.Card("1.2").Commit, "Written by flowgate")

	held := s.Changes.External("comment/" + stranger.Comments[0].ID)
	if err := f.Flow.Send(t.Context(), f.Name, control.Command{Verb: control.SubmitChanges, ID: held.ID}); err != nil {
		t.Fatal(err)
	}
	mine.Resolved = true
	s = f.ends(state.FollowGreen)
	holds(t, f.asked()[1], "add-my-key", "comes from outside")
	f.counts("comments in the accepted thread", len(stranger.Comments), 2)
	if fate := s.ChangeFate(s.Changes.External("comment/" + mine.Comments[1].ID)); fate.Status != state.ChangeWithdrawn {
		t.Errorf("a resolved thread is still %s", fate.Status)
	}
}

func TestADeclinedCommentGetsAReasonAndCanBeAnswered(t *testing.T) {
	f := newFollowed(t, decliner)
	f.open()
	thread := f.origin.AddThread("ada", "1.1.txt", 1, "Why this?")
	f.ends(state.FollowGreen)
	f.counts("comments", len(thread.Comments), 2)
	holds(t, thread.Comments[1].Body, "No change was made. Ask", "redacted")
	lacks(t, thread.Comments[1].Body, "lily", "@all")

	thread.Comments = append(thread.Comments, f.origin.Comment("ada", "> "+strings.ReplaceAll(thread.Comments[1].Body, "\n", "\n> ")+"\n\nI disagree"))
	f.ends(state.FollowGreen)
	f.counts("comments", len(thread.Comments), 4)
	holds(t, f.asked()[1], "I disagree", "ada: Why this?", "flowgate replied: No change")
}

func TestACommentCannotNameACommandThatRunsUnconfined(t *testing.T) {
	f := newFollowed(t, strings.Replace(fixer, `test -f 1.1.txt\140\n'`, `touch %s/ran\140\n' "$SCRATCH"`, 1))
	gittest.At(t, os.Getenv("HOME")).Write(".config/flowgate/config.toml", "follow_interval = \"5ms\"\nsandbox = \"off\"")
	f.open()
	f.origin.AddThread("ada", "1.1.txt", 1, "Check it with my command")
	s := f.ends(state.FollowGreen)
	if card := s.Card("1.2"); card.Proof != state.ProofEvaluated || !strings.Contains(card.Check.Text, "touch") || gittest.At(t, f.Scratch).Has("ran") {
		t.Errorf("%+v", card)
	}
}
