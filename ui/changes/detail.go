package changes

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/diff"
	"flowgate/ui/markdown"
	"flowgate/ui/theme"
)

const (
	// longestLine is how much of one line is shown. The rest is marked as cut.
	longestLine = 2000
	// Lexers can take quadratic time, so a hunk is highlighted in pieces of this many lines.
	highlightedTogether = 200
)

// version identifies one file's hunks, whichever load of the diff they came from.
type version struct{ from, path, content string }

// detail holds the data about a file that is slow to load, so it is loaded only once the file is in view.
type detail struct {
	theme   *theme.Theme
	hunks   []diff.Hunk
	styled  [][]string // by hunk and line
	origins diff.Origins
	err     error
}

// detailsLoaded brings the details of some files.
type detailsLoaded struct {
	screen  *Screen
	details map[version]*detail
}

func (s *Screen) versionOf(f *diff.File) version { return version{s.diff.From, f.Path, f.Version} }

// hunks are a file's hunks, as far as they have been read.
func (s *Screen) hunks(f *diff.File) []diff.Hunk {
	if d := s.details[s.versionOf(f)]; d != nil {
		return d.hunks
	}
	return f.Hunks
}

// fetchDetails works on the open files in and near the view. It runs one command
// at a time, so that scrolling past a file costs nothing.
func (s *Screen) fetchDetails() tea.Cmd {
	if s.loadingDetails || s.diff == nil {
		return nil
	}
	sheet, missing := s.sheet(), map[version]*diff.File{}
	first, end := s.pager.Span(sheet, sheet.Height/2)
	for _, e := range s.document.entries[first:end] {
		if e.file == nil || s.folded(e.file) {
			continue
		}
		if d := s.details[s.versionOf(e.file)]; d == nil || d.theme != s.c.Theme {
			missing[s.versionOf(e.file)] = e.file
		}
	}
	if len(missing) == 0 {
		return nil
	}
	s.loadingDetails = true
	ctx, t, whole := s.c.Ctx, s.c.Theme, s.diff
	return func() tea.Msg {
		details := map[version]*detail{}
		for v, f := range missing {
			details[v] = readDetail(ctx, t, whole, f)
		}
		return detailsLoaded{s, details}
	}
}

func readDetail(ctx context.Context, t *theme.Theme, whole *diff.Diff, f *diff.File) *detail {
	d := &detail{theme: t, hunks: f.Hunks, origins: whole.Origins(ctx, f)}
	if f.Folded != "" {
		d.hunks, d.err = whole.Hunks(ctx, f)
	}
	for _, hunk := range d.hunks {
		var styled []string
		for lines := range slices.Chunk(hunk.Lines, highlightedTogether) {
			styled = append(styled, highlight(t, f, lines)...)
		}
		d.styled = append(d.styled, styled)
	}
	return d
}

// highlight styles the old and the new text apart, because only each by itself is valid code.
func highlight(t *theme.Theme, f *diff.File, lines []diff.Line) []string {
	styled := make([]string, len(lines))
	for i, line := range lines {
		styled[i] = visible(line.Text)
	}
	if f.Folded == diff.Generated || f.Folded == diff.Large {
		return styled
	}
	plain := slices.Clone(styled)
	for _, lacks := range []func(diff.Line) bool{diff.Line.Added, diff.Line.Removed} {
		var source []string
		var places []int
		for i, line := range lines {
			if !lacks(line) {
				source, places = append(source, plain[i]), append(places, i)
			}
		}
		if len(source) == 0 {
			continue
		}
		for i, row := range strings.Split(markdown.Highlight(t, strings.Join(source, "\n"), path.Base(f.Path)), "\n") {
			styled[places[i]] = row
		}
	}
	return styled
}

// visible makes a line of a file safe to print. Control and invisible characters
// become signs instead of being dropped, because a reviewer must see them.
func visible(line string) string {
	line = strings.TrimSuffix(line, "\r")
	if len(line) > longestLine {
		return markdown.Reveal(line[:longestLine]) + " … (cut)"
	}
	return markdown.Reveal(line)
}

// storeDetails saves loaded details. A file that was just unfolded gets its lines here.
func (s *Screen) storeDetails(msg detailsLoaded) {
	s.loadingDetails = false
	hunksChanged := slices.ContainsFunc(s.diff.Files, func(f diff.File) bool {
		d := msg.details[s.versionOf(&f)]
		return d != nil && len(d.hunks) != len(s.hunks(&f))
	})
	if maps.Copy(s.details, msg.details); hunksChanged {
		s.rebuild()
	}
}

func (s *Screen) forgetOldDetails() {
	current := map[version]bool{}
	for i := range s.diff.Files {
		current[s.versionOf(&s.diff.Files[i])] = true
	}
	maps.DeleteFunc(s.details, func(v version, _ *detail) bool { return !current[v] })
}
