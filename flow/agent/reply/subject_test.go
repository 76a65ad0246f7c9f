package reply_test

import (
	"strings"
	"testing"

	"flowgate/flow/agent/reply"
)

func TestOnlyALineThatGitCanTakeIsASubject(t *testing.T) {
	for said, want := range map[string]string{
		"fix: close the file\nand more": "fix: close the file",
		"`fix: close  the file`":        "fix: close the file",
		"`Get` no longer calls `Put`":   "`Get` no longer calls `Put`",
		"fixup! feat: greet":            "",
		"#12 is fixed":                  "",
		"fix: \u202eesrever":            "",
		"none":                          "",
		`"`:                             `"`,
		strings.Repeat("long ", 30):     "",
	} {
		if got := reply.Build("SUBJECT: "+said+"\nTASK_COMPLETE", "1.1", "").Subject; got != want {
			t.Errorf("%q gave %q", said, got)
		}
	}
}

func TestAFailureReportsReasonIsOneLineWithoutTheTitle(t *testing.T) {
	for report, want := range map[string]string{
		"\n- Attempted fix: none\n- **Error:** got 302\n- Status: open": "got 302",
		" - the port is taken":     "the port is taken",
		"\n\nThe schema lacks it.": "The schema lacks it.",
		"":                         "its builder gave no reason",
	} {
		if got := reply.Build("Task 1.3: Expire links FAILED"+report, "1.3", "").Reason(); got != want {
			t.Errorf("%q gave %q", report, got)
		}
	}
}
