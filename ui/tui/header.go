package tui

import (
	"fmt"
	"path"
	"strings"

	"flowgate/state"
	"flowgate/ui/changes"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// labels is how much the header says of the phases that are not in view.
type labels int

const (
	spacedNames labels = iota
	tightNames         // and the interview is left out unless it is in view
	namesOnly          // and only the phase in view has its mark
	marksOnly
)

// header names the spec, its phases and who is there. As the window narrows it
// gives up the program's name, the branch and the end of the spec's name, then the marks,
// and only then the names of the phases that are not in view.
func (a *app) header() string {
	const shortestName = 8
	t, s := a.theme, a.session
	brand := " " + t.Title.Render("flowgate")
	if s == nil {
		return text.Spread(brand, a.viewerStatus("")+" ", a.width)
	}
	spec, guide := s.c.State.Spec, s.c.Guide()
	status, brief := a.viewerStatus(guide.Label), a.viewerStatus(guide.ShortLabel)
	name := text.Line(path.Base(spec.Name))
	withBranch := "  " + t.Join(status, t.Dim.Render(text.Truncate(text.Line(spec.Branch), a.width/4)))
	forms := []struct {
		brand, right string
		nameWidth    int // the least of the name that must have room
		labels       labels
	}{
		{brand + " ", withBranch, a.width / 2, spacedNames}, {"", withBranch, a.width / 2, spacedNames},
		{"", status, a.width / 4, spacedNames}, {"", status, a.width / 4, tightNames},
		{"", brief, shortestName, tightNames}, {"", brief, shortestName, namesOnly},
		{"", withBranch, a.width / 4, marksOnly}, {"", status, 0, marksOnly},
	}
	var left, right string
	for _, form := range forms {
		right = form.right + " "
		room := a.width - text.Width(a.addPhases(form.brand+"  ", form.labels)+right) - 1
		a.links = a.links[:0]
		left = a.addPhases(form.brand+" "+t.Bold.Render(text.Truncate(name, max(room, shortestName)))+" ", form.labels)
		if room >= min(form.nameWidth, text.Width(name)) {
			break
		}
	}
	return text.Spread(left, right, a.width)
}

// viewerStatus is the part of the header that shows at any width: a warning if one
// is given, whether this viewer is read-only, and who else is watching.
func (a *app) viewerStatus(warning string) string {
	t, st := a.theme, a.context().State
	var readOnly, watching string
	if warning != "" {
		warning = t.Say(theme.Warning, warning)
	}
	if a.ReadOnly {
		readOnly = t.Dim.Render("read-only")
	}
	if n := len(st.Viewers); n > 1 {
		watching = fmt.Sprintf("%d watching", n)
		if others := otherViewers(st, a.Viewer); others != "" && a.width >= 140 {
			watching = "with " + text.Truncate(others, 24)
		}
	}
	return t.Join(warning, readOnly, watching)
}

func otherViewers(s *state.State, viewer string) string {
	var names []string
	for _, v := range s.Viewers {
		if v.Name != viewer {
			names = append(names, v.Name)
		}
	}
	return text.Line(strings.Join(names, ", "))
}

// addPhases adds the phases to a line, each as a link.
func (a *app) addPhases(line string, form labels) string {
	t, s := a.theme, a.session
	for _, phase := range phases(s.c.State) {
		if (form == tightNames || form == namesOnly) && phase == state.PhaseInterview && phase != s.headerPhase() {
			continue
		}
		label, gap := t.Mark(phaseMark(s.c.State, phase)), " "
		switch {
		case phase == s.headerPhase():
			label += " " + t.Title.Render(string(phase))
		case form == namesOnly:
			label = t.Dim.Render(string(phase))
		case form != marksOnly:
			label += " " + t.Dim.Render(string(phase))
		}
		if form == spacedNames {
			gap = "  "
		}
		if line += gap + label; s.visitable(phase) {
			end := text.Width(line)
			a.links = append(a.links, link{0, end - text.Width(label), end, kit.Do(func() { a.visit(phase) })})
		}
	}
	return line
}

func phaseMark(s *state.State, phase state.Phase) theme.Mark {
	d := s.Document(phase)
	switch {
	case phase == state.PhaseInterview && s.Interview.Over,
		d != nil && d.Status == state.DocumentIsApproved && !s.Stale(d),
		phase == state.PhaseRun && !s.Busy && s.Outcome() == state.Complete:
		return theme.Done
	case phase == s.Phase(), phase == changes.Phase && (s.Finished() || len(s.Changes.Requests) > 0):
		return theme.Active
	case d != nil && d.Latest() != nil && s.Stale(d):
		return theme.Retrying
	}
	return theme.Pending
}
