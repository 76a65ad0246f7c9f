package attempt_test

import (
	"encoding/json"
	"testing"

	"flowgate/flow/report"
	"flowgate/state"
)

func TestB7_ASecretThatAJudgeQuotesIsInNoReport(t *testing.T) {
	p := newScene(t, `
		evaluator() { echo "B1: PASS - it connects to $(cut -d= -f2 .env)"; echo VERIFICATION_PASS; }
		reviewer() { echo "AC-1.1: PASS - it greets $(cut -d= -f2 .env)"; echo REVIEW_PASS; }`,
		task("1.1"), append(settings(`evaluate = "always"`), ".gitignore", ".env\n", ".worktreeinclude", ".env\n",
			"requirements.md", "# Requirements\n\n- AC-1.1: the greeting is warm\n")...)
	p.Write(".env", "DATABASE=tiger-lily-42\n")

	published := report.Build(p.run(state.Complete))

	asJSON, err := json.Marshal(published)
	p.must(err)
	mentions(t, string(asJSON), "it connects to [redacted]", "it greets [redacted]")
	omits(t, published.PullRequestBody()+string(asJSON), "tiger-lily-42")
}
