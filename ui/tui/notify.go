package tui

import (
	"os"
	"slices"
	"strings"

	"flowgate/state"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// notificationText returns what in a batch is worth a notification, or "". Events from before the attachment never are.
func (s *session) notificationText(before []state.Need, events []state.Event) string {
	st := s.c.State
	if !s.live() || st.Pause != nil && st.Pause.By != "" && st.Pause.By == s.c.Viewer {
		return ""
	}
	for _, need := range s.needs {
		// Consecutive questions give only one notification.
		known := func(old state.Need) bool {
			return old == need || old.Kind == need.Kind && need.Kind == state.NeedAnswer
		}
		if !slices.ContainsFunc(before, known) {
			return need.Text
		}
	}
	for _, event := range events {
		if idle, ok := event.Body.(*state.BecameIdle); ok && len(s.needs) == 0 && idle.Outcome != state.Waiting && !event.At.Before(s.since) {
			return narrate.Sections(st)[0].Title
		}
	}
	return ""
}

// notification is a bell and a desktop notification. Some terminals know both
// OSC 9 and OSC 777 and would show it twice, so 777 is for those that lack 9.
func notification(name, message string) string {
	title := strings.ReplaceAll(text.Line("flowgate "+name), ";", ",")
	message = text.Truncate(text.Line(message), 160)
	if os.Getenv("VTE_VERSION") != "" || strings.HasPrefix(os.Getenv("TERM"), "rxvt") {
		return "\a\x1b]777;notify;" + title + ";" + message + "\x1b\\"
	}
	return "\a\x1b]9;" + title + ": " + message + "\x1b\\"
}
