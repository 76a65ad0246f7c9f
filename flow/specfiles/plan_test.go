package specfiles_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

var (
	task     = flowtest.Task
	endsAs   = flowtest.EndsAs
	mentions = flowtest.Mentions
	equal    = flowtest.Equal[string]
	count    = flowtest.Equal[int]
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func wide(text string) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + crlf(text))) {
		raw = binary.LittleEndian.AppendUint16(raw, unit)
	}
	return string(raw)
}

func TestAPlanKeepsItsBytesThroughARun(t *testing.T) {
	plan := "# 问候\n\n" + task("1.1") + task("1.2")
	for _, c := range []struct {
		name, autocrlf string
		save           func(string) string
	}{
		{"CRLF and a BOM", "false", func(text string) string { return "\ufeff" + crlf(text) }},
		{"CRLF", "true", crlf},
		{"LF", "true", func(text string) string { return text }},
		{"UTF-16", "true", wide},
	} {
		t.Run(c.name+", autocrlf "+c.autocrlf, func(t *testing.T) {
			p := flowtest.New(t, "")
			p.Git("config", "core.autocrlf", c.autocrlf)
			p.Commit("Plan", "PLAN.md", c.save(plan))

			s := endsAs(t, state.Complete, p.Run("PLAN.md"))

			equal(t, "the plan", p.Read("PLAN.md"), c.save(strings.ReplaceAll(plan, "[ ]", "[x]")))
			equal(t, "status", p.Git("status", "--short"), "")
			equal(t, "commits", p.Git("log", "--format=%s", "main.."), "feat: task 1.2\nfeat: task 1.1")
			count(t, "revisions", len(s.Document(state.PhaseTasks).Revisions), 1)
		})
	}
}

func TestAnEditToThePlanMidRunIsLintedApprovedAndApplied(t *testing.T) {
	p := flowtest.New(t, flowtest.Latching+`builder() { build; latch $FLOWGATE_TASK; }`, "PLAN.md", task("1.1")+task("1.2"))
	during := p.Latch("1.1")
	var err error
	if p.Name, err = p.Flow.Resume(t.Context(), "PLAN.md", p.Options); err != nil {
		t.Fatal(err)
	}
	run := p.Begin(flow.Mode{Yes: true})
	broken := task("1.1") + task("1.2", "Depends: 9.9")
	during(func() { p.Write("PLAN.md", broken) })

	s := endsAs(t, state.Waiting, run.End())
	equal(t, "the person's text", p.Read("PLAN.md"), broken)
	equal(t, "statuses", fmt.Sprint(s.Card("1.1").Status, " ", s.Card("1.2").Status), fmt.Sprint(state.Done, " ", state.Drafting))

	run = p.Begin(flow.Mode{Linger: true})
	run.Refuses(control.Command{Verb: control.Approve}, "9.9")
	mended := task("1.1") + task("1.2", "Commit: `feat: my words`") + task("1.3")
	p.Write("PLAN.md", mended)
	run.Until("the save is seen", func(s *state.State) bool { return s.Document(state.PhaseTasks).Latest().Text == mended })
	run.Pass(state.PhaseTasks)

	endsAs(t, state.Complete, run.End())
	equal(t, "the plan", p.Read("PLAN.md"), strings.ReplaceAll(mended, "[ ]", "[x]"))
	equal(t, "commits", p.Git("log", "--reverse", "--format=%s", "--", "*.txt"), "feat: task 1.1\nfeat: my words\nfeat: task 1.3")
	equal(t, "status", p.Git("status", "--short"), "")
}

func TestAnEditToThePlanLeavesTheRunsFixesAsFixes(t *testing.T) {
	p := flowtest.New(t, `builder() { [ $FLOWGATE_TASK != 1.1.1 ] || touch 1.1.txt; [ $FLOWGATE_TASK = 1.1 ] && echo TASK_COMPLETE || build; }`, "PLAN.md", task("1.1"))
	endsAs(t, state.Complete, p.Run("PLAN.md"))
	found := p.Read("PLAN.md")
	mentions(t, found, "- [x] 1.1.1 [FIX 1.1]")

	p.Write("PLAN.md", found+task("1.2"))
	s := p.Begin(flow.Mode{}).End()
	equal(t, "what the edit is compared with", specfiles.BeforeEdit(s, s.Document(state.PhaseTasks).Latest()), found)

	s = endsAs(t, state.Complete, p.Run("PLAN.md"))
	count(t, "cards", len(s.Cards), 2)
	equal(t, "the plan", p.Read("PLAN.md"), found+strings.Replace(task("1.2"), "[ ]", "[x]", 1))
}

func TestAForeignPlansSiblingsReachItsCards(t *testing.T) {
	const dir = ".kiro/specs/greet/"
	p := flowtest.New(t, `builder() { grep -q Welsh `+dir+`requirements.md && echo scribble >>`+dir+`design.md && build; }`)
	p.Write(dir+"tasks.md", task("1.1")[:len(task("1.1"))-1]+"  - _Requirements: FR-2_\n  - _Design: Catalogue_\n",
		dir+"requirements.md", "# Requirements\n\n- FR-1: it is quiet\n- FR-2: it greets in Welsh\n",
		dir+"design.md", "# Design\n\n## Catalogue\n\nOne file for each language.\n")

	s := endsAs(t, state.Complete, p.Run(dir+"tasks.md"))

	mentions(t, s.Card("1.1").Brief, "it greets in Welsh", "One file for each language")
	equal(t, "committed", p.Git("diff", "--name-only", "main"), "1.1.txt")
}

func TestTheResearchBesideAPlanReachesCardsAndStaysOpenToTasks(t *testing.T) {
	const dir = "specs/001-greet/"
	p := flowtest.New(t, `builder() { echo '- It was tried.' >>`+dir+`research.md; build; }`,
		dir+"tasks.md", "- [ ] T001 Create T001.txt\n", dir+"spec.md", "# Spec\n\n- FR-001: it greets\n",
		dir+"research.md", "# Research\n\n## Encoding\n\n- T001.txt must be UTF-8.\n- other.txt is legacy.\n")

	s := endsAs(t, state.Complete, p.Run(dir+"tasks.md"))

	mentions(t, s.Card("T001").Brief, "T001.txt must be UTF-8")
	mentions(t, p.Git("show", "HEAD:"+dir+"research.md"), "It was tried")
}
