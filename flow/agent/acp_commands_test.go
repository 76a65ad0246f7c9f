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
		if got := onlyReads(line, true, nil); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestAReadingRoleMayOnlyReadTheFoldersOfDependencies(t *testing.T) {
	for line, want := range map[string]bool{
		"cat /deps/a.go": true, "ls -la /deps": true, `grep -rn -A 3 'func .*Get' "/deps/a b" | head -n 20`: true, "tail -n +5 /deps/a.go": true,
		"cat .env": false, "cat /etc/passwd": false, "cat /deps/../etc/passwd": false, "cat /deps/*": false, "cat /deps/a > b": false,
		"grep -rn key": false, "grep -R key /deps": false, "grep -f /deps/a .env": false, "tail -f /deps/a": false, "ls": false,
		"cat /deps/a; rm b": false, "cat $(touch b)": false, "A=b cat /deps/a": false, "git log": false,
	} {
		if got := onlyReads(line, false, []string{"/deps"}); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
