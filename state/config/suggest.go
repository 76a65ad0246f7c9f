package config

import (
	"fmt"
	"strings"
)

// suggest names the nearest of the known words, or all of them when none is near.
func suggest(typed string, known []string) string {
	const longest = 40
	typed = strings.ToLower(typed[:min(len(typed), longest)])
	nearest, least := "", max(2, len(typed)/3)+1
	for _, word := range known {
		d := distance(typed, word)
		if len(typed) > 3 && strings.Contains(word, typed) {
			d = min(d, 2)
		}
		if d < least {
			nearest, least = word, d
		}
	}
	if nearest == "" {
		return "use " + list(known)
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

// distance counts the single-letter edits between two words.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func list(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
