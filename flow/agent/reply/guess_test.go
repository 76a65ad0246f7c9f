package reply_test

import (
	"testing"

	"flowgate/flow/agent/reply"
	"flowgate/state"
)

func TestWordsAboutTheWorkRejectNothing(t *testing.T) {
	same(t, reply.Build("With --quiet the tool does not print\nTASK_COMPLETE", "1.3", "").Complete, true)
	same(t, reply.Evaluation("B1: fails cleanly on bad input, as asked\nVERIFICATION_PASS").Verdict, state.Pass)
	same(t, reply.Review("1.3/B1: Fails with a clear error\nREVIEW_PASS").Verdict, state.Pass)
	same(t, reply.Evaluation("B1: fails - no error is shown\nVERIFICATION_PASS").Verdict, state.Fail)
}

func TestATitleThatEndsInFailedIsNoReportBesideTheSignal(t *testing.T) {
	got := reply.Build("Task 1.3: dead jobs are now marked FAILED.\nTASK_COMPLETE", "1.3", "1.3 Handle dead jobs")
	same(t, got.Failed, false)
	same(t, got.Contradiction != "", true)
}

func TestAFindingThatStartsWithNotIsKept(t *testing.T) {
	same(t, len(reply.Review("CODE FINDING: Not found (404) is sent for a bad id\nREVIEW_PASS").Findings), 1)
}

func TestWordsThatMayWithholdTheSignalCostALookAndNotTheAttempt(t *testing.T) {
	const summary = "I changed --quiet so that it does not print:"
	same(t, reply.Build(summary+"\nTASK_COMPLETE", "1.3", "").Contradiction, summary)
}
