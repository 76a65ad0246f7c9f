package kit

import (
	"strings"

	"flowgate/interview"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Intent describes a goal's classification: "New feature · medium confidence (add) · prototype first".
func Intent(t *theme.Theme, v interview.Verdict, chosen bool) string {
	why := string(v.Confidence) + " confidence"
	switch {
	case chosen:
		why = "your choice"
	case len(v.Keywords) > 0:
		why += " (" + text.Line(strings.Join(v.Keywords, ", ")) + ")"
	}
	return t.Join(t.Accent.Render(v.Intent.Label()), t.Dim.Render(why), t.Dim.Render(v.Intent.Workflow().Label()))
}
