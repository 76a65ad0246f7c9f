package agent_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
)

func TestAMatchedSkillOutsideTheLaneCanBeReadAndItsNeighboursCannot(t *testing.T) {
	t.Parallel()
	skills := t.TempDir()
	open := func(name, text string) modeltest.Step {
		path := filepath.Join(skills, name, "SKILL.md")
		save(t, path, text)
		return modeltest.Tool("Read", fmt.Sprintf(`{"file_path": %q}`, path))
	}
	r := newRig(t, "claude", agent.Architect, open("paint", "Use two coats."), open("mail", "Lick the stamp."), modeltest.Say("Read."))
	r.Output, r.Skills = filepath.Join(r.Dir, "design.md"), []string{filepath.Join(skills, "paint")}
	r.run(t.Context(), agent.Denied)
	if !r.modelSaw("Use two coats.") || r.modelSaw("Lick the stamp.") {
		t.Errorf("the wrong skills were read: %v", r.lines)
	}
}
