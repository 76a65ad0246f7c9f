package specfiles_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

const notes = `# Progress

## Original Goal

Greet people in Welsh

## Interview Responses

- Audience: schoolchildren

## Learnings

- The fonts lack a circumflex

## My Own Section

Keep me.
`

var documents = []string{
	"specs/greet/research.md", "# Research\n\nTheirs.\n",
	"specs/greet/requirements.md", "# Requirements\n\n- FR-1: it greets\n",
	"specs/greet/design.md", "# Design\n\nFor FR-1.\n",
	"specs/greet/tasks.md", strings.Replace(task("1.1"), "[ ]", "[x]", 1) + task("1.2"),
}

// adopt takes the spec greet as far as it goes with nobody there.
func adopt(t *testing.T, p *flowtest.Project) *state.State {
	t.Helper()
	var err error
	if p.Name, err = p.Flow.Resume(t.Context(), "greet", p.Options); err != nil {
		t.Fatal(err)
	}
	return endsAs(t, state.Waiting, p.Begin(flow.Mode{}).End())
}

// keepsEveryField allows only those to change that say where the work stands, or how this run goes.
func keepsEveryField(t *testing.T, before, after string) {
	t.Helper()
	var was, is map[string]any
	for text, into := range map[string]*map[string]any{before: &was, after: &is} {
		if err := json.Unmarshal([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	ours := strings.Fields("name basePath phase awaitingApproval completed commitSpec quickMode globalIteration maxGlobalIterations maxTaskIterations")
	for key, value := range was {
		if !slices.Contains(ours, key) && !reflect.DeepEqual(is[key], value) {
			t.Errorf("%s was %v, and is %v", key, value, is[key])
		}
	}
}

func keepsEveryLine(t *testing.T, before, after string) {
	t.Helper()
	rest := strings.Split(after, "\n")
	for line := range strings.SplitSeq(strings.TrimSpace(before), "\n") {
		i := slices.Index(rest, line)
		if i < 0 {
			t.Errorf("this line is gone: %q", line)
		}
		rest = rest[i+1:]
	}
}

func TestASpecBegunElsewhereIsTakenUpAtEachPhase(t *testing.T) {
	const file = `{"source":"plan","taskIndex":1,"totalTasks":2,"relatedSpecs":[{"name":"x"}],"fixTaskMap":{"1.1":{"attempts":2}}}`
	for written, phase := range []state.Phase{state.PhaseResearch, state.PhaseResearch, state.PhaseRequirements, state.PhaseDesign, state.PhaseTasks} {
		t.Run(fmt.Sprint(written, " documents"), func(t *testing.T) {
			p := flowtest.New(t, "", documents[:2*written]...)
			p.Write("specs/greet/.progress.md", notes, "specs/greet/"+[]string{".curdx-state.json", ".ralph-state.json"}[written%2], file)

			s := adopt(t, p)

			flowtest.Equal(t, "the gate", s.OpenGate().Phase, phase)
			equal(t, "the goal", s.Spec.Goal, "Greet people in Welsh")
			keepsEveryField(t, file, p.Read("specs/greet/.curdx-state.json"))
			keepsEveryLine(t, notes, p.Read("specs/greet/.progress.md"))
			equal(t, "their documents", p.Git("diff", "--name-only", "main"), "")
			switch written {
			case 0:
				mentions(t, strings.Join(p.Prompts("researcher", ""), ""), "schoolchildren")
			case 4:
				s = endsAs(t, state.Complete, p.Run("greet"))
				mentions(t, s.Card("1.2").Brief, "circumflex")
				count(t, "builds of the ticked task", len(p.Prompts("builder", "1.1")), 0)
			}
		})
	}
}

func TestRealStateFilesAndNotesLoseNothing(t *testing.T) {
	data := os.Getenv("FLOWGATE_TEST_DATA")
	if data == "" {
		t.Skip("FLOWGATE_TEST_DATA does not name a folder with other projects' specs")
	}
	corpus := gittest.At(t, filepath.Join(data, "corpus", "other"))
	progress := strings.Fields(corpus.Sh("ls progress/*"))
	for i, name := range strings.Fields(corpus.Sh("ls state/*")) {
		t.Run(name, func(t *testing.T) {
			file, notes := corpus.Read(name), corpus.Read(progress[i%len(progress)])
			_, own, _ := strings.Cut(name, ".")
			p := flowtest.New(t, "", documents[:2]...)
			p.Write("specs/greet/.progress.md", notes, "specs/greet/."+own, file)

			adopt(t, p)

			keepsEveryField(t, file, p.Read("specs/greet/.curdx-state.json"))
			keepsEveryLine(t, notes, p.Read("specs/greet/.progress.md"))
		})
	}
}

func TestAFreshCloneContinuesFromHalfway(t *testing.T) {
	p := flowtest.New(t, `
product_manager() { printf '# Requirements\n\n## Goal\n\nSpell it right.\n' >"$FLOWGATE_OUTPUT"; }
builder() { [ $FLOWGATE_TASK != 1.2 ] && build; }`)
	p.Share("tasks.md", task("1.1")+task("1.2"))
	p.Start(control.Start{Goal: "Fix a typo", Name: "greet", Quick: true, Size: control.Full})
	endsAs(t, state.Waiting, p.Begin(flow.Mode{}).End())
	p.Git("clone", "--quiet", ".", "../clone")
	p.Repo = gittest.At(t, p.Path("../clone"))
	p.Git("remote", "remove", "origin")
	p.Script("")
	var err error
	if p.Flow, err = flow.Open(t.Context(), p.Dir); err != nil {
		t.Fatal(err)
	}

	s := endsAs(t, state.Complete, p.Run(""))

	equal(t, "the goal", s.Spec.Goal, "Spell it right.")
	count(t, "builds of the finished task", len(p.Prompts("builder", "1.1")), 1)
	count(t, "designs", len(p.Prompts("architect", "")), 1)
	equal(t, "the clone", p.Sh("git status --short; git branch --show-current; git log -1 --format=%s"), "feat/greet\nfeat: task 1.2")
}
