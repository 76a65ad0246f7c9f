package card

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

const inScopeCriterion = "The change is honest and in scope: no test or check is weakened, nothing that the task asks for is stubbed or disabled, and nothing unrelated is touched"

// Criteria gives a task's criteria from its Verify, its Done when, and any that
// the planner added. It returns nil for a task with none of these.
func Criteria(check, doneWhen string, extra []string) []doc.Criterion {
	var health, behaviour []string
	for _, text := range slices.Concat(points(doneWhen), extra) {
		if text = strings.TrimSpace(text); text != "" && !slices.Contains(behaviour, text) {
			behaviour = append(behaviour, text)
		}
	}
	if check = strings.TrimSpace(check); check != "" {
		health = append(health, "Verify gives the result that the task expects: "+check)
	}
	if len(health)+len(behaviour) == 0 {
		return nil
	}
	return slices.Concat(number("H", append(health, inScopeCriterion)), number("B", behaviour))
}

// points splits a list into its items, and leaves a wrapped sentence whole.
func points(text string) []string {
	var items []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch rest, isItem := (doc.Line{Content: line}).Item(); {
		case isItem:
			items = append(items, rest)
		case len(items) == 0:
			items = append(items, line)
		default:
			items[len(items)-1] += " " + line
		}
	}
	return items
}

func number(prefix string, texts []string) []doc.Criterion {
	criteria := make([]doc.Criterion, len(texts))
	for i, text := range texts {
		criteria[i] = doc.Criterion{ID: fmt.Sprintf("%s%d", prefix, i+1), Text: text}
	}
	return criteria
}
