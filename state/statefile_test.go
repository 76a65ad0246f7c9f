package state

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTheStateFileKeepsOthersFieldsAtEveryDepth(t *testing.T) {
	const earlier = `{"id":12345678901234567890,"phase":"design","taskIndex":{"odd":1},"relatedSpecs":[{"name":"a"}],
		"nativeTaskMap":{"0":"7"},"fixTaskMap":{"1.1":{"attempts":9,"note":"mine"},"0.9":{"attempts":1}}}`
	ours := new(State).File()
	ours.TotalTasks = 1
	ours.FixTaskMap["1.1"] = fileFix{Attempts: 1, FixTaskIDs: []string{"1.1.1"}}

	merged, err := ours.Over([]byte(earlier))

	var flat bytes.Buffer
	if err != nil || json.Compact(&flat, merged) != nil {
		t.Fatalf("%v: %s", err, merged)
	}
	for _, want := range []string{
		`"id":12345678901234567890`, `"phase":"research"`, `"taskIndex":0`, `"relatedSpecs":[{"name":"a"}]`, `"nativeTaskMap":{"0":"7"}`,
		`"0.9":{"attempts":1}`, `"1.1":{"attempts":1,"fixTaskIds":["1.1.1"],"lastError":"","note":"mine"}`,
	} {
		if !strings.Contains(flat.String(), want) {
			t.Errorf("%s is missing from %s", want, &flat)
		}
	}
	if again, _ := ours.Over(merged); !bytes.Equal(again, merged) || Drift(merged) != nil {
		t.Errorf("a second merge gives %s, and the drift is %q", again, Drift(merged))
	}
}

func TestADamagedStateFileIsNotMergedInto(t *testing.T) {
	for _, damaged := range []string{`{"phase": "exe`, `[]`, `null`, "\x00\x00"} {
		if _, err := new(State).File().Over([]byte(damaged)); err == nil || len(Drift([]byte(damaged))) != 1 {
			t.Errorf("%q was merged, or drifts by %q", damaged, Drift([]byte(damaged)))
		}
	}
}

func TestDriftNamesEachDeparture(t *testing.T) {
	got := Drift([]byte(`{"name":"a","phase":"done","taskIndex":3,"totalTasks":2,"quickMode":"yes","commitSpec":1,"mine":true}`))
	want := []string{
		"commitSpec holds an unexpected number", "quickMode holds an unexpected string",
		"basePath is missing", `phase "done" is unknown`, "taskIndex is past totalTasks",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the drift is %q", got)
	}
}

func TestASkillIsInvokedOnlyOnceAnAgentHasOpenedIt(t *testing.T) {
	s := &State{Skills: []Skill{{Name: "a", Path: "a/SKILL.md"}, {Name: "b", Path: "b/SKILL.md"}, {Name: "c", Path: "c/SKILL.md"}}}
	s.Calls = []*Call{{}}
	spoke := &CallOutput{Call: 1, Lines: []Line{{Tool: "Read", Text: "a/SKILL.md"}, {Tool: "Skill", Text: "b"}, {Text: "I will not read c/SKILL.md"}}}
	if err := spoke.apply(s, time.Time{}); err != nil {
		t.Fatal(err)
	}
	if got := s.File().DiscoveredSkills; !got[0].Invoked || !got[1].Invoked || got[2].Invoked {
		t.Errorf("got %+v", got)
	}
}
