package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"flowgate/spec"
	"flowgate/spec/doc"
)

// readGoal reads the goal from a file if the only argument is a path, and otherwise joins the arguments.
func readGoal(args []string) (string, error) {
	goal := strings.Join(args, " ")
	if len(args) != 1 || !looksLikeAPath(goal) {
		return goal, nil
	}
	if _, err := os.Stat(goal); err != nil && strings.ContainsFunc(goal, isProse) {
		return goal, nil // such as "fix the typo in README.md"
	}
	raw, err := doc.Read(goal)
	if err == nil && strings.TrimSpace(doc.Text(raw)) == "" {
		err = fmt.Errorf("%s is empty: write the goal in it", goal)
	}
	return doc.Text(raw), err
}

func looksLikeAPath(goal string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(filepath.Ext(goal))) ||
		strings.HasPrefix(goal, "./") || strings.HasPrefix(goal, "../")
}

// isProse distinguishes a sentence from a mistyped path. It can't rely on spaces, as Chinese has none.
func isProse(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Han, r) }

// currentEpic is the epic that --epic means when it names none.
func (p project) currentEpic() (string, error) {
	if name := spec.CurrentEpic(p.Repo.Root); name != "" {
		return name, nil
	}
	return "", errors.New("there is no current epic: name one that `flowgate status` lists, or make one with `flowgate triage GOAL`")
}
