package epic

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// linesOf splits text, and recovers what a forgotten closing fence would hide:
// whole specs, in epics that agents wrote. The sign is a code block opening
// inside another; the first is then taken to end at its first heading.
func linesOf(text string) []doc.Line {
	lines, _ := doc.Lines(text)
	start := -1
	for i, line := range lines {
		switch {
		case line.Kind == doc.Fence && opensCode(line) && !isMarkdownExample(line):
			start = i + 1
		case line.Kind != doc.Code:
			start = -1
		case start >= 0 && opensCode(line):
			hidden := lines[start:i]
			if at := slices.IndexFunc(hidden, looksLikeHeading); at >= 0 {
				for j := at; j < len(hidden); j++ {
					hidden[j].Kind = doc.Prose
				}
			}
			start = i + 1
		}
	}
	return lines
}

// opensCode reports whether a line is a fence that names a language, and so cannot close a block.
func opensCode(line doc.Line) bool {
	fence := doc.OpeningFence(line.Content)
	return fence == "```" && fence != line.Content
}

func isMarkdownExample(fence doc.Line) bool {
	return fence.Content == "```markdown" || fence.Content == "```md"
}

func looksLikeHeading(line doc.Line) bool {
	return strings.HasPrefix(line.Text, "## ") || strings.HasPrefix(line.Text, "### ")
}
