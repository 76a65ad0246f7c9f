package specfiles

import (
	"path/filepath"
	"strings"

	"flowgate/spec"
	"flowgate/spec/plan"
	"flowgate/state"
)

// standsAlone reports whether the plan is a small job's, whose opening takes the
// place of the research and the requirements. A clone that lacks the job's
// journal knows it by a tasks.md that is alone in its spec's folder.
func (f *Files) standsAlone(s *state.State) bool {
	return s.Small() || f.spec.Foreign && len(f.siblings) == 0 && f.spec.Gates[0].Path == filepath.Join(f.spec.Dir, spec.Tasks)
}

// opening is what the plan's present text says above its first task.
func (f *Files) opening(s *state.State) string {
	latest := s.Document(state.PhaseTasks).Latest()
	if latest == nil {
		return ""
	}
	return f.planOpening.get(latest.Hash, func() string {
		p, err := plan.Parse(latest.Bytes())
		if err != nil || len(p.Tasks) == 0 {
			return latest.Text
		}
		lines := strings.SplitAfter(latest.Text, "\n")
		return strings.Join(lines[:min(len(lines), max(0, p.Tasks[0].Line-1))], "")
	})
}
