package specfiles_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

const epic = `# Epic: teams

## Vision

Teams own links together.

## Specs

### 1. accounts

**Goal:** Fix the typo in accounts.

**Boundaries:** Membership only.

**Interfaces:** Offers teams.Member.

**Depends on:** none

### 2. stats

**Goal:** Show daily clicks.

**Boundaries:** No export.

**Interfaces:** Uses teams.Member.

**Depends on:** accounts
`

func overview(t *testing.T, p *flowtest.Project) control.Overview {
	t.Helper()
	all, err := p.Flow.Overview(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAnEpicIsApprovedAndItsSpecsStartInOrder(t *testing.T) {
	p := flowtest.New(t, `triager() { cp "$SCRATCH/epic.md" "$FLOWGATE_OUTPUT"; }`)
	p.Share("epic.md", epic)
	p.Share("tasks.md", task("1.1"))
	statuses := func() string {
		specs := overview(t, p).Epics[0].Specs
		return specs[0].Status + " " + specs[1].Status
	}
	refusal := func(name string) string {
		_, err := p.Flow.Start(t.Context(), control.Start{Options: p.Options, Epic: "teams", Name: name})
		return fmt.Sprint(err)
	}
	p.Start(control.Start{Goal: "Let teams share links", Name: "teams", Triage: true})
	run := p.Begin(flow.Mode{Linger: true})
	run.Gate(state.PhaseEpic)
	equal(t, "at the gate", statuses(), "blocked blocked")
	mentions(t, refusal("accounts"), "gate")

	run.Pass(state.PhaseEpic)
	endsAs(t, state.Complete, run.End())
	equal(t, "committed", p.Sh("git status --short; git diff --name-only main"), "specs/_epics/teams/epic.md")
	equal(t, "approved", statuses(), "ready blocked")
	mentions(t, refusal("stats"), "stats waits for accounts")

	p.Start(control.Start{Epic: "teams", Quick: true, Size: control.Full})
	equal(t, "started", p.Name+": "+statuses(), "accounts: started blocked")
	endsAs(t, state.Complete, p.Begin(flow.Mode{}).End())
	mentions(t, p.Prompts("product-manager", "")[0], "Teams own links together", "Membership only")
	equal(t, "finished", statuses(), "done ready")

	p.Start(control.Start{Epic: "teams"})
	equal(t, "the next goal", p.State().Spec.Goal, "Show daily clicks.")
}

func TestTheIndexIsRebuiltWhenMissingOrConflicted(t *testing.T) {
	p := flowtest.New(t, "", documents...)
	listed := func() string {
		var rows []string
		for _, spec := range overview(t, p).Specs {
			rows = append(rows, fmt.Sprint(spec.Name, " ", spec.Done, "/", spec.Total))
		}
		return strings.Join(rows, "; ")
	}
	equal(t, "before a run", listed(), "greet 1/2")
	adopt(t, p)
	equal(t, "at the tasks gate", listed(), "greet 1/2")
	endsAs(t, state.Complete, p.Run("greet"))
	for _, damage := range []string{"true", "rm -r specs/.index", `f=$(find specs/.index -name greet.json); printf '<<<<<<< HEAD\n%s\n=======\n' "$(cat $f)" >$f`} {
		p.Sh(damage)
		equal(t, "after "+damage, listed(), "greet 2/2")
		equal(t, "left", p.Sh("git status --short; ls specs/.index | grep -q .; ! grep -r '<<<' specs/.index"), "")
	}
}
