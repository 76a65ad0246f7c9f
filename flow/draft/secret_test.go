package draft_test

import (
	"strings"
	"testing"

	"flowgate/flow/flowtest"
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

func TestASecretThatAWriterQuotesIsInNoCommittedDocument(t *testing.T) {
	p := project(t, `explorer() { printf '## Executive Summary\n\nIt is set up with PAYMENT_KEY=made-up-canary-123456789.\n' >"$FLOWGATE_OUTPUT"; }`, ".gitignore", ".env\n")
	p.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\n")

	endsAs(t, state.Complete, quick(p, featureGoal))

	history := p.Git("log", "--patch")
	mentions(t, history, "It is set up with PAYMENT_KEY=[redacted:PAYMENT_KEY].")
	flowtest.Equal(t, "the value is in the history", strings.Contains(history, "canary"), false)
}

func TestOrdinaryValuesOfAnEnvFileStayInThePlannersPathsAndCommands(t *testing.T) {
	const command = "API_TOKEN=dummy DB=pg://ci:ci@db1/app sh development/check.sh"
	p := bare(t, "", ".gitignore", ".env\n", ".env.example", "DB=pg://ci:ci@db1/app\n")
	p.Write(".env", "MODE=development\nDB=pg://ci:ci@db1/app\n")
	p.Share("answer", "TASK: 1.1\nFiles: development/check.sh\nVerify: `"+command+"`\n")

	_, gate := atTasksGate(p)

	equal(t, "files", gate.Briefing.Additions[0].Files, "development/check.sh")
	equal(t, "the check", gate.Briefing.Checks[0].Text, command)
}
