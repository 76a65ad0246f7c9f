package forge

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestHidingCommentsOnlyEverRemovesText(t *testing.T) {
	pieces := []string{"<!--", "-->", "\n", "\n\n", "\r\n", "> ", "- ", "\t", "    ", "`", "```", "<div>", "</div>", "<b\n", ">", "word", "登"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var b strings.Builder
		for range random.IntN(30) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := b.String()
		if shown := visible(text); len(shown) > len(text) || !strings.Contains(text, "<!--") && strings.Count(shown, "word") != strings.Count(text, "word") {
			t.Fatalf("%q became %q", text, shown)
		}
	}
}

func TestOnlyATitleThatAPullRequestCanSettleHasAMilestone(t *testing.T) {
	for title, want := range map[string]milestone{
		"Push branch to remote": opened, "Create draft PR and push": opened, "V5 CI pipeline passes": green, "Monitor CI and fix failures": green,
		"Resolve review comments": reviewsSettled, "Merge the pull request": merged,
		"Mark PR as ready for review": unknown, "Push the release tag": unknown, "Do not merge": unknown, "Verify": unknown, "推送分支": unknown,
	} {
		if got := milestoneOf(title, ""); got != want {
			t.Errorf("%q is %d, want %d", title, got, want)
		}
	}
}
