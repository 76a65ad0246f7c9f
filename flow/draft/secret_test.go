package draft_test

import (
	"strings"
	"testing"

	"flowgate/flow/report"
	"flowgate/state"
)

func TestASecretInAnAssumptionIsInNoReport(t *testing.T) {
	asksWithSecret := strings.NewReplacer("Formal?", "Keep tiger-lily-42?", "Casual", "Keep tiger-lily-42").Replace(asker)
	p := project(t, asksWithSecret, ".gitignore", ".env\n", ".worktreeinclude", ".env\n")
	p.Write(".env", "DATABASE=tiger-lily-42\n")

	body := report.Build(endsAs(t, state.Complete, quick(p, trivialGoal))).PullRequestBody()

	mentions(t, body, `Asked: Keep \[redacted\]? Assumed: Keep \[redacted\]`)
}
