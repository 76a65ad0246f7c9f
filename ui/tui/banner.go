package tui

import (
	"fmt"
	"strings"

	"flowgate/state"
	"flowgate/ui/changes"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// banner goes under the header, for what the screen in view doesn't show:
// that nothing runs, that a person is needed, or that an earlier phase is in view.
func (a *app) banner() []string {
	mark, words, key := a.alert()
	if words == "" {
		return nil
	}
	style := a.theme.Style(mark).Reverse(mark != theme.Pointer)
	// A pause's message ends with how to fix it, so it is wrapped and not cut where there is room.
	width := max(a.width, minWidth)
	room := width - text.Width(key) - 6
	rows := text.Hang(" "+string(mark)+" ", kit.Clip(text.Wrap(text.Clean(strings.TrimSpace(words)), room), max(1, a.height/10), room))
	for i, row := range rows {
		rows[i], key = style.Render(text.Spread(row, key+" ", width)), ""
	}
	return rows
}

func (a *app) alert() (mark theme.Mark, words, key string) {
	s := a.session
	if s == nil || a.opening != nil {
		return "", "", ""
	}
	st, place := s.c.State, s.screenName()
	elsewhere := a.overlay != nil || s.visiting != ""
	switch finished := func() bool { o := st.Outcome(); return o == state.Complete || o == state.ReviewLeft }; {
	case st.Pause != nil && (elsewhere || s.c.Gone || place != state.PhaseRun):
		return theme.Paused, "Paused: " + st.Pause.Message, "ctrl+r " + resumeHint(s.c)
	case s.c.Gone && !finished():
		return theme.Warning, "The background process has exited. Nothing is lost.", "ctrl+r start it again"
	case elsewhere && !a.helpIsOpen() && len(a.needsElsewhere()) > 0:
		return theme.NeedsPerson, "You are needed: " + a.needsElsewhere()[0].Text, "esc go there"
	case s.visiting != "" && s.visiting != changes.Phase:
		return theme.Pointer, fmt.Sprintf("Looking at the %s; the spec is at the %s", place, st.Phase()), "esc return"
	case st.Pull.Following != nil && st.Pull.Found && a.overlay == nil && len(s.needs) == 0:
		return theme.Pointer, "Following the pull request " + st.Pull.URL, "F show"
	case place == state.PhaseEpic && finished() && !elsewhere:
		return theme.Done, "The epic is approved", "esc start its specs"
	}
	return "", "", ""
}
