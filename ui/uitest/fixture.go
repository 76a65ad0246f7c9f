package uitest

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"flowgate/interview"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

// Awkward is text that is hard to show: Chinese, emoji, a tab, escapes, a bidi
// control and a broken byte.
const Awkward = "刷新令牌在每次使用后轮换，旧令牌立即失效 🙂👩‍💻\tthen \x1b[2J\x1b]0;title\a\u202ea very long line \xff that goes on well past the edge of a narrow pane"

// Gates are the phases that have a document, in order.
var Gates = []state.Phase{state.PhaseResearch, state.PhaseRequirements, state.PhaseDesign, state.PhaseTasks}

// Started is a spec called oauth-login, before its first question.
func Started(goal string) *Run {
	spec := state.Spec{Name: "oauth-login", Goal: goal, Root: "/project", Dir: "specs/oauth-login", Branch: "feat/oauth-login"}
	for _, phase := range Gates {
		spec.Gates = append(spec.Gates, state.Gate{Phase: phase, Path: fmt.Sprintf("%s/%s.md", spec.Dir, phase)})
	}
	verdict := interview.Classify(goal)
	return Script(
		&state.SpecStarted{Spec: spec},
		&state.IntentSet{Intent: string(verdict.Intent), Confidence: string(verdict.Confidence), Keywords: verdict.Keywords},
		&state.CoordinatorStarted{PID: 1},
		&state.BecameBusy{},
	)
}

// Interviewed is a spec whose interview has ended.
func Interviewed() *Run {
	return Started("Add Google and Microsoft sign-in 第三方登录 🔑").Add(&state.InterviewEnded{})
}

// Write adds a revision of a document, and opens its gate.
func (r *Run) Write(phase state.Phase, markdown string) *Run {
	of := state.OfDocument{Document: phase}
	written := &state.DocumentWritten{OfDocument: of, Revision: state.Revision{Text: markdown, Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(markdown)))}}
	for _, d := range r.State().Documents {
		if d.Phase == phase {
			break
		}
		written.Basis = append(written.Basis, d.Latest().Hash)
	}
	opened := &state.GateOpened{OfDocument: of}
	if phase == state.PhaseTasks {
		opened.Briefing = &state.Briefing{
			Commands: state.Commands{Setup: "go mod download", Quality: []string{"go vet ./..."}},
			Checks:   []state.TaskNote{{Task: "1.1", Text: "go test ./auth"}},
			Waves:    [][]string{{"1.1"}, {"2.1", "2.2"}, {"2.3"}},
			Open:     4, Calls: 7, Budget: budget, Agent: "claude", Sandbox: "the agent's own sandbox",
		}
	}
	return r.Add(written, opened)
}

var budget = config.Budget{Calls: 100, USD: 25}

// Approve approves a document's present text.
func (r *Run) Approve(phase state.Phase) *Run {
	return r.Add(&state.DocumentApproved{OfDocument: state.OfDocument{Document: phase}, Hash: r.State().Document(phase).Latest().Hash, By: Viewer})
}

// AtGate is a spec that waits at a gate, with the earlier documents approved.
func AtGate(gate state.Phase) *Run {
	r := Interviewed()
	for _, phase := range Gates {
		r.Write(phase, fmt.Sprintf(document, phase, Awkward, strings.Repeat("令牌按设备保存。", 12)))
		if phase == gate {
			break
		}
		r.Approve(phase)
	}
	return r
}

const document = "# The %s of sign-in\n\n## Token store 令牌 🔑\n\nRefresh tokens are kept hashed in a `Vec<T>`, one row a device.\n\n" +
	"%s\n\n## Callback\n\n- %s\n- A replayed token revokes its family.\n\n" +
	"| ID | 需求 | Priority |\n|---|---|---|\n| FR-1 | 用户可以登录 🙂 | high |\n\n```go\nfunc Rotate(old Token) (Token, error)\n```\n"

// Running is a spec in mid-run: 1.1 has landed and passed review, 2.1 is being
// built (call 1), 2.2 is on a fix (call 2), and 2.3 waits.
func Running() *Run {
	r := AtGate(state.PhaseTasks).Approve(state.PhaseTasks)
	accepted := &state.PlanAccepted{Hash: r.State().Document(state.PhaseTasks).Latest().Hash, Phases: []string{"Make it work", "Harden 加固"}}
	for i, task := range [][2]string{{"1.1", "Hash tokens"}, {"2.1", "Rotate refresh tokens 轮换令牌 🔑"}, {"2.2", "Limit retries"}, {"2.3", Awkward}} {
		accepted.Tasks = append(accepted.Tasks, plan.Task{
			Key: task[0], Title: task[1], Phase: min(i, 1), Group: task[0],
			Block: "- [ ] " + task[0] + " " + task[1], Check: plan.Check{Command: "go test ./auth"},
		})
	}
	failure := state.Failure{Cause: state.CauseRed, Summary: "the limiter never resets", Output: Awkward}
	limit := state.OfCard{Card: "2.2"}
	return r.Add(accepted, &state.BudgetSet{Budget: budget}, &state.BaselineTaken{}).
		Dispatch("1.1").Land("1.1").Review("1.1").
		Dispatch("2.1").Add(
		&state.CallStarted{Role: "builder", Card: "2.1", Agent: "claude"},
		&state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "tool", Tool: "Read", Text: "auth/jwt.go"}, {Kind: "text", Text: Awkward}}},
	).Dispatch("2.2").Add(
		&state.CardFailed{OfCard: limit, Failure: failure},
		&state.CardRequeued{OfCard: limit, Fix: &state.Fix{ID: "2.2.1", Of: "2.2", Title: "Reset the limiter 重置", Failure: failure, Limit: 3}},
		&state.CardDispatched{OfCard: limit, Fix: "2.2.1"},
		&state.CallStarted{Role: "builder", Card: "2.2", Fix: "2.2.1", Agent: "claude"},
	)
}

// Dispatch takes a waiting card as far as its first attempt.
func (r *Run) Dispatch(key string) *Run {
	of := state.OfCard{Card: key}
	return r.Add(
		&state.CardTaken{OfCard: of, Lane: "/lanes/" + key},
		&state.CardDrafted{OfCard: of, Criteria: []doc.Criterion{{ID: "B1", Text: "An old token is refused 旧令牌被拒绝"}}},
		&state.CardAccepted{OfCard: of},
		&state.CardDispatched{OfCard: of, Brief: "# T-" + key + "\n\n" + Awkward},
		&state.CardChecked{OfCard: of, Before: true, Result: &state.CheckResult{Command: "go test ./auth", Exit: 1, Output: Awkward}},
	)
}

// Land takes a dispatched card to its commit.
func (r *Run) Land(key string) *Run {
	of := state.OfCard{Card: key}
	diff := &state.Diff{Files: []state.Change{{Path: "auth/令牌.go"}}, Added: 1, Removed: 1, Patch: "@@ -1 +1 @@\n-old\n+" + Awkward + "\n"}
	return r.Add(
		&state.CardBuilt{OfCard: of, Result: "TASK_COMPLETE"},
		&state.CardChecked{OfCard: of, Result: &state.CheckResult{Command: "go test ./auth", Output: "ok"}, Diff: diff},
		&state.CardEvaluated{OfCard: of, Proof: state.ProofChecked},
		&state.CardLanded{OfCard: of, Commit: fmt.Sprintf("%x", sha256.Sum256([]byte(key)))[:40], Ticked: true},
	)
}

// Review passes a review of landed cards.
func (r *Run) Review(keys ...string) *Run {
	id := len(r.State().Reviews) + 1
	return r.Add(
		&state.ReviewStarted{ID: id, Title: fmt.Sprintf("phase %d", id), Cards: keys},
		&state.RoundEnded{Review: id, Verdict: state.Pass, Status: state.ReviewPassed},
	)
}

// Finish takes a Running spec to its end.
func (r *Run) Finish() *Run {
	return r.Add(
		&state.CallEnded{Call: 1, Outcome: state.CallDone, Usage: state.Usage{Input: 12000, Output: 900, USD: 1.56}},
		&state.CallEnded{Call: 2, Outcome: state.CallDone, Usage: state.Usage{Input: 8000, Output: 400, USD: 0.72}},
	).Land("2.1").Land("2.2").Dispatch("2.3").Land("2.3").Review("2.1", "2.2", "2.3").Add(&state.BecameIdle{Outcome: state.Complete})
}
