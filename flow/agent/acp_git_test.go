package agent

import "testing"

func TestOnlyGitCommandsThatReadAreAllowedWithoutASandbox(t *testing.T) {
	for line, want := range map[string]bool{
		"git diff abc123..def456": true,
		"git --no-pager log -5 --format='%h %s' && git show HEAD~1 -- 'a b.go'": true,
		"git diff --stat -U10 HEAD^":   true,
		"":                             false,
		"git commit -m x":              false,
		"git -c core.pager=x log":      false,
		"git diff --output=a.go":       false,
		"git diff '--out'put=a.go":     false,
		`git diff \--output=a.go`:      false,
		"git diff > a.go":              false,
		"git diff | sh":                false,
		"git log; touch a":             false,
		"git log $(touch a)":           false,
		"GIT_EXTERNAL_DIFF=x git diff": false,
		"git diff a.go ../../private":  false,
		"git diff a.go ~/private":      false,
		"git diff {--output=a,HEAD}":   false,
	} {
		if got := onlyReadsGit(line); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
