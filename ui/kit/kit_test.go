package kit_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/theme"
	"flowgate/ui/uitest"
)

// notes is a screen with one prompt and one confirm.
type notes struct{ c *kit.Context }

func (notes) Update(tea.Msg) tea.Cmd { return nil }
func (notes) View() string           { return "" }
func (notes) Animated() bool         { return false }

func (n notes) Actions() []kit.Action {
	note := func(words string) tea.Cmd { return n.c.Send(control.Command{Verb: control.Note, Text: words}) }
	return []kit.Action{
		{Keys: []string{"n"}, Changes: true, Do: func() tea.Cmd { return n.c.Ask(kit.Prompt{Title: "Note", Multiline: true, Submit: note}) }},
		{Keys: []string{"s"}, Do: func() tea.Cmd { return n.c.Confirm("Sure?", uitest.Awkward, func() tea.Cmd { return note("yes") }) }},
	}
}

func drive(t *testing.T) (*uitest.Driver, *uitest.Run) {
	run := uitest.Interviewed()
	return uitest.Drive(t, run, func(c *kit.Context) kit.Screen { return notes{c} }), run
}

func TestPromptTakesTypedAndPastedText(t *testing.T) {
	d, run := drive(t)
	d.Press("n").Type("修复 x🙂").Press("left", "backspace", "end", "ctrl+j").Paste("a\r\n\x1b[2Jb").Sees("修复 🙂").Press("enter")
	if got := run.Sent()[0].Text; got != "修复 🙂\na\nb" {
		t.Errorf("sent %q", got)
	}
}

func TestLongPasteKeepsItsEndInViewAndInBounds(t *testing.T) {
	d, _ := drive(t)
	d.Press("n").Paste(strings.Repeat(uitest.Awkward+"\n", 300) + strings.Repeat("中", 999) + "END").Sees("END")
	uitest.Fits(t, strings.Join(d.Context.Dialog.View(), "\n"), 80, 22)
}

func TestPasteOfVeryManyLinesLosesNoWord(t *testing.T) {
	d, run := drive(t)
	d.Press("n").Paste(strings.Repeat("$(x)\n", 10_100)).Press("enter")
	if n := strings.Count(run.Sent()[0].Text, "$(x)"); n != 10_100 {
		t.Errorf("%d words arrived", n)
	}
}

func TestRefusedPromptComesBackWithItsText(t *testing.T) {
	d, run := drive(t)
	run.Reply = func(control.Command) ([]state.Body, error) { return nil, errors.New("not now") }
	if d.Press("n").Type("keep me").Press("enter").Sees("keep me"); d.Flash.Text != "not now" {
		t.Errorf("flash %q", d.Flash.Text)
	}
}

func TestOnlyYConfirms(t *testing.T) {
	d, run := drive(t)
	if d.Press("s", "s", "enter", "n", "s", "y"); len(run.Sent()) != 1 {
		t.Errorf("sent %v", run.Sent())
	}
}

func TestReadOnlyViewerIsToldBeforeTyping(t *testing.T) {
	d, _ := drive(t)
	d.Context.ReadOnly = true
	if d.Press("n").Lacks("Note"); !strings.Contains(d.Flash.Text, "read-only") {
		t.Errorf("flash %q", d.Flash.Text)
	}
}

func TestCommandsArriveInTheOrderOfTheirKeys(t *testing.T) {
	d, run := drive(t)
	first, second := d.Context.Send(control.Command{Verb: control.Comment}), d.Context.Send(control.Command{Verb: control.Revise})
	second()
	first()
	if sent := run.Sent(); len(sent) != 2 || sent[0].Verb != control.Comment {
		t.Errorf("sent %v", sent)
	}
}

func TestLogDrawsOnlyWhatShowsAndHoldsItsPlace(t *testing.T) {
	var log kit.Log
	drawn := 0
	sees := func(count int, want string) {
		t.Helper()
		got := log.View(3, count, func(i int) []string { drawn++; return []string{fmt.Sprint(i, "a"), fmt.Sprint(i, "b")} })
		if strings.Join(got, " ") != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	sees(1, "0a 0b")
	sees(1000, "998b 999a 999b")
	log.Scroll(-2)
	sees(2000, "997b 998a 998b")
	log.Scroll(kit.Far)
	sees(3000, "2998b 2999a 2999b")
	log.Scroll(-kit.Far)
	sees(3000, "0a 0b 1a")
	if drawn > 50 {
		t.Errorf("drew %d entries", drawn)
	}
}

func TestListKeepsItsCursorInView(t *testing.T) {
	var list kit.List
	list.Move(kit.Far, 100)
	rows := list.View(2, 100, func(i int, selected bool) string { return fmt.Sprint(i, selected) })
	if !slices.Equal(rows, []string{"98 false", "99 true"}) || !list.Click(0, 100) || list.Cursor != 98 {
		t.Errorf("rows %q, cursor %d", rows, list.Cursor)
	}
}

func TestPanesShareBordersAndNeedNoColour(t *testing.T) {
	tabbed := kit.Pane{Title: "任务任务任务", Tabs: []string{"A", "B"}, Tab: 1, Lines: []string{"一二三四五六七八九十"}, Height: 1, Focused: true}
	got := strings.Join(kit.Stack(theme.New(true, termenv.Ascii), 20, tabbed, kit.Pane{Title: "Fixes", Footer: "end"}), "\n")
	want := "╭ 任务任… ─  A [B] ╮\n│ 一二三四五六七…  │\n├ Fixes ───────────┤\n╰───────────── end ╯"
	if ansi.Strip(got) != want || strings.Contains(got, "\x1b[3") || strings.Contains(got, ";3") {
		t.Errorf("got %q", got)
	}
	if a, b := tabbed.TabAt(13, 20), tabbed.TabAt(16, 20); a != 0 || b != 1 {
		t.Errorf("tabs at %d and %d", a, b)
	}
}
