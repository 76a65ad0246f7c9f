package changes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/muesli/termenv"

	"flowgate/flow/diff"
	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// gutter is the width of a line's number and sign.
const gutter = 8

// sheet is the document as the pager takes it.
func (s *Screen) sheet() kit.Sheet {
	t, width := s.c.Theme, kit.Inner(s.layout().MainWidth)-1
	return kit.Sheet{
		Count: len(s.document.entries), Height: s.layout().Height,
		Rows: func(i int, selected bool) []string {
			e, bar := s.document.entries[i], " "
			if selected {
				bar = t.Accent.Render("▌")
			}
			rows := s.rows(e, width)
			for j := range rows {
				rows[j] = bar + rows[j]
			}
			if i > 0 && (e.kind == findingEntry || e.kind == fileEntry && s.document.entries[i-1].kind != fileEntry) {
				return append([]string{""}, rows...)
			}
			return rows
		},
		Text: func(i int) string {
			switch e := s.document.entries[i]; e.kind {
			case fileEntry:
				return e.file.Path
			case lineEntry:
				line, _ := s.lineOf(e)
				return line.Text
			case requestEntry:
				return e.request.Text
			case findingEntry:
				return e.finding.Title + "\n" + e.finding.Detail
			default:
				return ""
			}
		},
	}
}

func (s *Screen) rows(e entry, width int) []string {
	switch e.kind {
	case fileEntry:
		return s.fileRows(e.file, width)
	case hunkEntry:
		return []string{s.hunkRow(e, width)}
	case lineEntry:
		return s.lineRows(e, width)
	case findingEntry:
		return s.findingRows(e, width)
	default:
		if e.file == nil {
			return s.requestRows(e, width)
		}
		return text.Hang(text.Spaces(gutter-2), s.requestRows(e, width-gutter+2))
	}
}

// pathText shows a path on one line, whatever bytes it holds.
func pathText(path string) string { return strings.ReplaceAll(markdown.Reveal(path), "\n", "␊") }

func (s *Screen) fileRows(f *diff.File, width int) []string {
	t, arrow := s.c.Theme, "▾ "
	var renamed, why string
	if f.OldPath != f.Path {
		renamed = "was " + pathText(f.OldPath)
	}
	switch d := s.details[s.versionOf(f)]; {
	case s.folded(f) && s.seen(f):
		arrow, why = "▸ ", "seen"
	case s.folded(f) || f.Folded == diff.Binary:
		arrow, why = "▸ ", string(f.Folded)
	case f.Folded != "" && d == nil:
		why = "reading…"
	case d != nil && d.err != nil:
		why = "not read: " + text.Line(d.err.Error())
	}
	left := t.Dim.Render(arrow) + t.Bold.Render(pathText(f.Path))
	for _, note := range []string{f.Note, renamed, why} {
		if note != "" {
			left = t.Join(left, t.Dim.Render(note))
		}
	}
	return []string{t.Highlight(text.Spread(left, s.delta(f), width))}
}

func (s *Screen) delta(f *diff.File) string {
	switch t := s.c.Theme; {
	case f.Removed > 0:
		return t.Delta(f.Added, f.Removed)
	case f.Added > 0:
		return t.Good.Render(fmt.Sprintf("+%d", f.Added))
	}
	return ""
}

// hunkRow names the tasks that made a hunk, and how each was proven.
func (s *Screen) hunkRow(e entry, width int) string {
	t, hunk := s.c.Theme, s.hunks(e.file)[e.hunk]
	var parts []string
	if d := s.details[s.versionOf(e.file)]; d != nil {
		commits, titleWidth := d.origins.OfHunk(hunk), 0
		if len(commits) == 1 {
			titleWidth = width / 2
		}
		for _, commit := range commits {
			parts = append(parts, s.originLabel(commit, titleWidth))
		}
	}
	section := t.Faint.Render(text.Spaces(gutter-4)+"┄┄┄ ") + t.Dim.Render(visible(hunk.Section))
	return text.Spread(section, text.Truncate(t.Join(parts...), width-gutter), width)
}

// task is the card whose work a commit holds, or nil. If a test task landed together with
// the task that makes it pass, it is the latter.
func (s *Screen) task(commit *diff.Commit) *state.Card {
	if commit == nil || len(commit.Tasks) == 0 {
		return nil
	}
	return s.c.State.Card(commit.Tasks[len(commit.Tasks)-1])
}

func (s *Screen) originLabel(commit *diff.Commit, titleWidth int) string {
	t, card := s.c.Theme, s.task(commit)
	if card == nil {
		return t.Say(theme.Pending, report.Short(commit.ID)+" no task")
	}
	label, mark := text.Line(card.Key), theme.Done
	if titleWidth > 0 {
		label += " " + text.Truncate(text.Line(card.Title), titleWidth)
	}
	if !report.FateOf(card).Proven() {
		mark = theme.Warning
	}
	return t.Dim.Render(label) + " " + t.Say(mark, string(report.FateOf(card)))
}

// origin is the commit that made the line under the cursor, or else its hunk.
func (s *Screen) origin(e entry) *diff.Commit {
	if e.file == nil || e.kind == fileEntry || e.hunk < 0 || s.details[s.versionOf(e.file)] == nil {
		return nil
	}
	d := s.details[s.versionOf(e.file)]
	if line, ok := s.lineOf(e); ok && d.origins.Of(line) != nil {
		return d.origins.Of(line)
	}
	return cmp.Or(d.origins.OfHunk(d.hunks[e.hunk])...)
}

// proof says in one line why a commit's work counted as done.
func (s *Screen) proof(commit *diff.Commit) string {
	t, card := s.c.Theme, s.task(commit)
	id := t.Dim.Render(report.Short(commit.ID))
	switch {
	case card == nil:
		return t.Join(id, t.Dim.Render("no task made this commit, so flowgate has not checked it"))
	case !report.FateOf(card).Proven():
		return t.Join(id, t.Say(theme.Warning, "its task is "+string(report.FateOf(card))+" now"))
	case card.Proof == state.ProofEvaluated:
		return t.Join(id, t.Say(theme.Done, "an evaluator passed it"))
	}
	outcome := "passes"
	if card.Before != nil && !card.Before.Green() {
		outcome = "failed before, passes after"
	}
	return t.Join(id, t.Say(theme.Done, outcome)+t.Dim.Render(": "+text.Line(card.Check.Command)))
}

func (s *Screen) lineRows(e entry, width int) []string {
	t := s.c.Theme
	line, _ := s.lineOf(e)
	var code string
	if d := s.details[s.versionOf(e.file)]; d != nil && d.theme == t {
		code = d.styled[e.hunk][e.line]
	} else {
		code = visible(line.Text)
	}
	sign := " "
	if line.Added() {
		sign = t.Good.Render("+")
	} else if line.Removed() {
		sign = t.Bad.Render("−")
	}
	rows := text.Hang(t.Dim.Render(fmt.Sprintf("%*d ", gutter-3, line.Number()))+sign+" ", markdown.Fold(t, code, width-gutter))
	if line.Added() || line.Removed() {
		for i, row := range rows {
			rows[i] = tint(t, text.Fit(row, width), line.Added())
		}
	}
	return rows
}

// tints are the backgrounds of removed and added lines, in true colour and among 256.
var tints = map[struct{ dark, added bool }]struct{ hex, indexed string }{
	{true, true}: {"#17301f", "22"}, {true, false}: {"#3a1e24", "52"},
	{false, true}: {"#e2f7e7", "194"}, {false, false}: {"#fde6e8", "224"},
}

// tint puts a background behind a changed row. With few colours it does nothing, and only the + or - sign marks the row.
func tint(t *theme.Theme, row string, added bool) string {
	colours := tints[struct{ dark, added bool }{t.Dark, added}]
	if t.Profile == termenv.TrueColor {
		return t.Background(colours.hex, row)
	}
	return t.Background(colours.indexed, row)
}

var fateMarks = map[state.ChangeStatus]theme.Mark{
	state.ChangeHeld: theme.NeedsPerson, state.ChangeWaiting: theme.Active, state.ChangeProposed: theme.NeedsPerson, state.ChangePlanned: theme.Active,
	state.ChangeLanded: theme.Done, state.ChangeDeclined: theme.Warning, state.ChangeBlocked: theme.Failed,
}

var sources = map[state.ChangeSource]string{
	state.FromPerson: " asked for one more change", state.FromSuggestion: " accepted a suggestion",
	state.FromCI: " on the pull request", state.FromThread: " on the pull request",
}

func (s *Screen) requestRows(e entry, width int) []string {
	const longest = 1500 // a job's log would bury the diff
	r := e.request
	fate := s.c.State.ChangeFate(r)
	comment := kit.Comment{Mark: fateMarks[fate.Status], By: cmp.Or(r.By, string(r.Source)), On: sources[r.Source], Text: r.Text, Outcome: text.Line(narrate.ChangeFate(fate))}
	switch {
	case e.moved && r.Quote != "":
		comment.On += " on “" + text.Truncate(text.Line(r.Quote), 40) + "”, which has changed"
	case r.File != "" && (e.file == nil || e.moved || e.hunk < 0 && r.Line > 0):
		comment.On += " on " + text.Line(r.Where())
	}
	if len(r.Text) > longest && r.Untrusted {
		comment.Text = r.Text[:longest] + "…"
	}
	if fate.Reply != "" && (fate.Status == state.ChangeDeclined || fate.Status == state.ChangeBlocked) {
		comment.Outcome, comment.Note = string(fate.Status), fate.Reply
	}
	return s.c.CommentRows(comment, width)
}

func (s *Screen) findingRows(e entry, width int) []string {
	t, f := s.c.Theme, e.finding
	kind := "found"
	if f.Spec {
		kind = "suggests"
	}
	rows := text.Wrap(t.Dim.Render(fmt.Sprintf("Review %d %s: ", f.Review, kind))+t.Bold.Render(text.Line(f.Title)), width-2)
	for _, more := range []string{f.Detail, strings.Join(f.Files, ", ")} {
		if more = strings.TrimSpace(text.Clean(more)); more != "" {
			rows = append(rows, text.Wrap(more, width-2)...)
		}
	}
	return text.Hang(t.Mark(theme.Warning)+" ", rows)
}
