package diff

import (
	"strconv"
	"strings"

	"flowgate/spec/doc"
)

// Hunk is a run of changed lines, with the lines around them.
type Hunk struct {
	Section string // the function or heading that contains it, if git found one
	Lines   []Line
}

// Line is one line of a hunk. Its Text is as in the file, and may hold anything.
type Line struct {
	Old, New int // its numbers in the two files; 0 in the one that lacks it
	Text     string
}

// Added reports whether only the new file has the line.
func (l Line) Added() bool { return l.Old == 0 }

// Removed reports whether only the old file has the line.
func (l Line) Removed() bool { return l.New == 0 }

// Number is the line's number in the new file, or in the old one if it was removed.
func (l Line) Number() int {
	if l.Removed() {
		return l.Old
	}
	return l.New
}

var hunkHeader = doc.Pattern(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)`)

// parsePatches returns the hunks of each file of a patch. Every line of a hunk
// begins with a sign, so no file's content can be mistaken for a header.
func parsePatches(patch string) (files [][]Hunk) {
	var header string
	var hunk *Hunk
	var old, now int
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			// A file that becomes a link has two patches under one header.
			if hunk = nil; line != header {
				files, header = append(files, nil), line
			}
		case strings.HasPrefix(line, "@@ ") && len(files) > 0:
			if parts := hunkHeader().FindStringSubmatch(line); parts != nil {
				old, _ = strconv.Atoi(parts[1]) // the pattern admits only digits
				now, _ = strconv.Atoi(parts[2])
				hunks := &files[len(files)-1]
				*hunks = append(*hunks, Hunk{Section: parts[3]})
				hunk = &(*hunks)[len(*hunks)-1]
			}
		case hunk == nil || strings.HasPrefix(line, `\`):
		case strings.HasPrefix(line, "+"):
			hunk.Lines, now = append(hunk.Lines, Line{New: now, Text: line[1:]}), now+1
		case strings.HasPrefix(line, "-"):
			hunk.Lines, old = append(hunk.Lines, Line{Old: old, Text: line[1:]}), old+1
		default:
			hunk.Lines = append(hunk.Lines, Line{Old: old, New: now, Text: strings.TrimPrefix(line, " ")})
			old, now = old+1, now+1
		}
	}
	return files
}
