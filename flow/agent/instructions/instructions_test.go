package instructions_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/agent/instructions"
)

// project runs a shell script in a new repository, which is at ./repo in the folder that it returns.
func project(t *testing.T, script string) string {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	cmd := exec.Command("sh", "-ec", "git init -q repo; cd repo\n"+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, "repo")
}

func wantCounts(t *testing.T, text string, want map[string]int) {
	t.Helper()
	for word, n := range want {
		if got := strings.Count(text, word); got != n {
			t.Errorf("%q is there %d times, want %d:\n%.3000s", word, got, n, text)
		}
	}
}

func TestImportsAreFollowedAndACopyCountsOnce(t *testing.T) {
	root := project(t, `mkdir -p docs web/.claude/rules
		printf '\357\273\277word-top\r\nSee @docs/a.md, not '"'"'\140@docs/code.md\140'"'"'. @package.json' > AGENTS.md
		ln -s AGENTS.md CLAUDE.md; cp AGENTS.md GEMINI.md
		echo 'word-a @my\ b.md' > docs/a.md; echo 'word-b @a.md' > 'docs/my b.md'; echo word-code > docs/code.md
		echo word-package > package.json; echo word-rule > web/.claude/rules/r.md; echo word-above > ../CLAUDE.md
		git add .`)
	request := instructions.Request{Checkouts: []string{root}, Lane: root}
	wantCounts(t, instructions.Text(t.Context(), request), map[string]int{
		"word-top": 1, "word-a @": 1, "word-b": 1, "word-package": 1, "word-code": 0, "for=\"web/\">\nword-rule": 1, "word-above": 1,
	})
	request.Loaded = []string{"word-top\nSee @docs/a.md, not '`@docs/code.md`'. @package.json"}
	wantCounts(t, instructions.Text(t.Context(), request), map[string]int{"word-top": 0, "word-b": 1})
}

func TestOnlyTheUsersOwnFileCanBringInWhatIsOutsideTheRepository(t *testing.T) {
	root := project(t, `mkdir -p ../notes web .claude; echo leak > ../notes/secret.md; echo leak > .env; echo word-mine > ../mine.md
		printf '.env\nCLAUDE.local.md\n' > .gitignore
		echo 'word-top @../notes/secret.md @~/notes/secret.md @.env @.git/config @link.md' > CLAUDE.md
		ln -s ../notes/secret.md link.md; ln -s ../notes/secret.md AGENTS.md; ln -s .env GEMINI.md; ln -s ../../notes .claude/rules
		echo 'word-shared @../notes/secret.md' > shared.md; echo '@../../notes/secret.md' > web/CLAUDE.local.md
		git add .; git add -f web
		echo '@~/mine.md @shared.md' > CLAUDE.local.md
		git -c user.name=T -c user.email=t@example.com commit -qm start; git worktree add -q ../linked`)
	for _, checkouts := range [][]string{{root}, {filepath.Join(root, "../linked"), root}} {
		wantCounts(t, instructions.Text(t.Context(), instructions.Request{Checkouts: checkouts}), map[string]int{
			"leak": 0, "[core]": 0, "word-top": 1, "word-mine": 1, "word-shared": 1,
		})
	}
}

func TestInALargeRepositoryTheFoldersInThePromptComeFirstAndTheRestAreNamed(t *testing.T) {
	root := project(t, "")
	for i := range 100 {
		dir := filepath.Join(root, fmt.Sprint("part", i))
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "AGENTS.md"), fmt.Appendf(nil, "word-%d.%s", i, strings.Repeat(" text", 1000)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text := instructions.Text(t.Context(), instructions.Request{Checkouts: []string{root}, Lane: root, Prompt: "Files: part97/a.go"})
	wantCounts(t, text, map[string]int{"word-97.": 1, "word-98.": 0, "- `part98/AGENTS.md`": 1})
	if len(text) > 25<<10 {
		t.Errorf("the text has %d bytes", len(text))
	}
}

func TestAProjectWithNoInstructionsAddsNothing(t *testing.T) {
	if text := instructions.Text(t.Context(), instructions.Request{Checkouts: []string{project(t, "")}}); text != "" {
		t.Errorf("got %q", text)
	}
}
