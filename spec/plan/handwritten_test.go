package plan

import (
	"slices"
	"testing"

	"flowgate/spec/doc"
)

func TestACommitSubjectIsReadWhole(t *testing.T) {
	for written, want := range map[string]string{
		"Add the ´--json´ flag":      "Add the ´--json´ flag",
		"´Parse´ is now exported":    "´Parse´ is now exported",
		"´feat: add ´x´ flag´":       "feat: add ´x´ flag",
		"´Add a flag´ (if needed)":   "Add a flag",
		"If needed: ´fix: lint´":     "fix: lint",
		`"feat: a"`:                  "feat: a",
		`´git commit -m "feat: a"´`:  "feat: a",
		`"a" becomes "b"`:            `"a" becomes "b"`,
		"Skip empty rows":            "Skip empty rows",
		"无需登录即可查看":                   "无需登录即可查看",
		"--amend $(touch z)":         "--amend $(touch z)",
		"skip (verification only)":   "",
		"None - it only reads files": "",
		"无":                          "",
	} {
		task := parse(t, "- [ ] 1.1 A\n  - Commit: "+code(written)).Tasks[0]
		if task.Subject != code(want) || task.NoCommit != (want == "") {
			t.Errorf("%s: %q, no commit: %v", written, task.Subject, task.NoCommit)
		}
	}
}

func TestADependsThatIsMoreThanIDsWaitsForAllBefore(t *testing.T) {
	for depends, from := range map[string]string{
		"1.1..1.3": "1.4", "(1.1, 1.2)": "1.4", "上一个任务": "1.4", "Phase 1": "1.4",
		"task1.1": "", "none (unlike 1.2)": "", "—": "", "无": "",
	} {
		p := parse(t, "- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 1.3 C\n- [ ] 1.4 D\n  - Depends: "+depends)
		if got := p.Tasks[3].From; got != from {
			t.Errorf("%s: waits for all before %s", depends, got)
		}
	}
}

func TestWordsInBackticksAreNotRun(t *testing.T) {
	for _, text := range []string{
		"´none´", "´all tests pass´", "´parseConfig´ and ´loadFile´", "´´´\nopen the page and log in\n´´´", "´´´\n$ make\nok\n´´´",
	} {
		if c := ParseCheck(code(text)); c.Command != "" || !c.Judged {
			t.Errorf("%q: %+v", text, c)
		}
	}
}

func TestAChecklistLosesNoItemAndNoWord(t *testing.T) {
	for text, want := range map[string][]string{
		"- [ ] Set up\n  - **Verify**: ´make´\n- [ ] Ship\n":       {"Set up", "Ship"},
		"- [ ] Log in\n- [ ] V2 API\n- [ ] 404 page\n- [ ] Ship\n": {"Log in", "V2 API", "404 page", "Ship"},
	} {
		var titles []string
		for _, task := range parse(t, code(text)).Tasks {
			titles = append(titles, task.Title)
		}
		equal(t, titles, want)
	}
}

func TestACheckboxThatIsLeftOutIsNamed(t *testing.T) {
	p := parse(t, "- [ ] 1. Set up\n- [ ] Write docs\n- [ ] 2. Ship\n\n## Done when\n\n- [ ] CI is green\n")
	if len(p.Problems) != 1 || p.Problems[0].Line != 2 {
		t.Errorf("%+v", p.Problems)
	}
}

func TestAMistypedBoxIsRefusedWithItsLine(t *testing.T) {
	for _, box := range []string{"- []", "-[ ]", "- [  ]", "* [ x]"} {
		problems := parse(t, "- [ ] 1.1 First\n"+box+" 1.2 Second\n").Problems
		mistyped := doc.Error.At(2, "this checkbox is mistyped; write it as `- [ ]` or `- [x]`")
		equal(t, slices.Contains(problems, mistyped), true)
	}
}
