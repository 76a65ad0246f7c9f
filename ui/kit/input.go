package kit

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Input is a text field. A textarea does the editing; the drawing is ours,
// since a textarea neither grows with its text nor breaks rows of Chinese.
type Input struct {
	Placeholder string
	multiline   bool
	area        textarea.Model
}

// NewInput makes an empty field. In a multiline one, ctrl+j and alt+enter break
// the line, which leaves enter to its owner.
func NewInput(placeholder string, multiline bool) *Input {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers = "", false
	area.CharLimit, area.MaxHeight = 0, 0
	area.Cursor.SetMode(cursor.CursorStatic)
	area.KeyMap.Paste.SetEnabled(false)
	area.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter")
	area.KeyMap.InsertNewline.SetEnabled(multiline)
	area.Focus()
	return &Input{Placeholder: placeholder, multiline: multiline, area: area}
}

// Value is the text, without the white space around it.
func (in *Input) Value() string { return strings.TrimSpace(in.area.Value()) }

// Multiline reports whether the text has a line break.
func (in *Input) Multiline() bool { return in.area.LineCount() > 1 }

// Set replaces the text, and puts the cursor at its end.
func (in *Input) Set(value string) {
	in.area.Reset()
	in.insert(value)
}

// insert adds text at the cursor. A textarea drops the lines past its limit, so those are joined into one.
func (in *Input) insert(s string) {
	const textareaLines = 10_000
	room := 1
	if in.multiline {
		room = max(1, textareaLines-in.area.LineCount())
	}
	lines := strings.SplitN(text.Clean(s), "\n", room)
	lines[len(lines)-1] = strings.ReplaceAll(lines[len(lines)-1], "\n", " ")
	in.area.InsertString(strings.Join(lines, "\n"))
}

// Press edits the text with a key or a paste.
func (in *Input) Press(key tea.KeyMsg) {
	switch {
	case key.Type == tea.KeySpace:
		in.area.InsertRune(' ')
	case Printable(key):
		// Not through Update, which would take a typed "left" for the key.
		in.insert(string(key.Runes))
	default:
		in.area, _ = in.area.Update(key)
	}
}

// View draws the rows around the cursor: at least one, and at most height.
func (in *Input) View(t *theme.Theme, width, height int, focused bool) []string {
	width, height = max(3, width), max(1, height)
	in.area.SetWidth(width)
	value := in.area.Value()
	if value == "" {
		hint := text.Truncate(in.Placeholder, width)
		if !focused {
			return []string{t.Dim.Render(hint)}
		}
		first, rest := splitFirst(hint)
		return []string{t.Match.Render(first) + t.Dim.Render(rest)}
	}
	rows, at := in.around(t, strings.Split(value, "\n"), width, height, focused)
	top := max(0, at+1-height)
	return rows[top:min(len(rows), top+height)]
}

// around wraps the lines near the cursor, and says which row holds it.
func (in *Input) around(t *theme.Theme, lines []string, width, height int, focused bool) (rows []string, at int) {
	line, info := in.area.Line(), in.area.LineInfo()
	runes := []rune(lines[line])
	offset := len(string(runes[:min(len(runes), info.StartColumn+info.ColumnOffset)]))
	for i := max(0, line-height); i < min(len(lines), line+height); i++ {
		broken := text.Break(lines[i], width-1) // the last cell is the cursor's
		for j, row := range broken {
			size := len(row)
			if i == line && offset >= 0 && (offset < size || j == len(broken)-1) {
				if at = len(rows); focused {
					under, rest := splitFirst(row[offset:])
					row = row[:offset] + t.Match.Render(under) + rest
				}
			}
			if i == line {
				offset -= size
			}
			rows = append(rows, ansi.Truncate(row, width, ""))
		}
	}
	return rows, at
}

// splitFirst splits off the first grapheme. For an empty string that is a space.
func splitFirst(s string) (first, rest string) {
	if s == "" {
		return " ", ""
	}
	first, _ = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	return first, s[len(first):]
}
