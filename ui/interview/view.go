package interview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flowgate/interview"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// width is that of the text, which stays readable in a wide terminal.
func (s *screen) width() int { return min(s.c.Width-4, 116) }

func (s *screen) View() string {
	head, q := s.heading(), s.question()
	room := s.c.Height - len(head)
	body, choices := s.waitingRows(), []int(nil)
	if q != nil {
		body, choices = s.questionRows(q)
	}
	above := s.reproduction(room - len(body))
	above = append(s.answers(q, room-len(body)-len(above)), above...)
	if welcome := s.c.Guide().Welcome; welcome != "" && len(above) == 0 {
		above = append(theme.Paint(s.c.Theme.Dim, text.Wrap(welcome, s.width())), "")
	}
	lines := slices.Concat(above, body)
	rows := slices.Concat(noChoices(len(lines)-len(choices)), choices)

	if q != nil && !s.scrolled {
		s.reveal(rows, s.draft(q).choice, room)
	}
	s.top = max(0, min(s.top, len(lines)-room))
	end := min(len(lines), s.top+room)
	if s.top > 0 || end < len(lines) {
		head[len(head)-1] = text.Spread("", s.c.Theme.Dim.Render("pgup and pgdn show more"), s.width())
	}
	s.rows = slices.Concat(noChoices(len(head)), rows[s.top:end])
	return strings.Join(text.Hang("  ", text.Block(slices.Concat(head, lines[s.top:end]), s.width(), s.c.Height)), "\n")
}

// noChoices marks n lines as holding no choice.
func noChoices(n int) []int { return slices.Repeat([]int{-1}, n) }

// reveal scrolls as little as brings a choice into view.
func (s *screen) reveal(rows []int, choice, room int) {
	first := slices.Index(rows, choice)
	end := first + 1
	for end < len(rows) && rows[end] == choice {
		end++
	}
	s.top = min(max(0, end-room), first)
}

func (s *screen) heading() []string {
	t, st, width := s.c.Theme, s.c.State, s.width()
	verdict := interview.Verdict{
		Intent: interview.Intent(st.Interview.Intent), Confidence: interview.Confidence(st.Interview.Confidence), Keywords: st.Interview.Keywords,
	}
	intent := text.Spread(kit.Intent(t, verdict, st.Interview.Chosen), t.Dim.Render(s.position(verdict.Intent)), width)
	goal := kit.Clip(text.Wrap(text.Line(st.Spec.Goal), width), s.c.Height/10, width)
	head := append(theme.Paint(t.Bold, goal), intent, "")
	if s.c.Height > 16 {
		head = append([]string{""}, head...)
	}
	return head
}

// position says how far the interview has come.
func (s *screen) position(intent interview.Intent) string {
	q := s.question()
	switch {
	case q == nil:
		return ""
	case q.Kind == state.QuestionWriter:
		return "the " + string(q.Document) + " writer asks"
	case q.Kind != state.QuestionGoal:
		return string(q.Kind)
	}
	goals := slices.DeleteFunc(slices.Clone(s.c.State.Questions), func(q *state.Question) bool { return q.Kind != state.QuestionGoal })
	of := expected(intent)
	if _, most := intent.Questions(); len(goals) >= most {
		of = strconv.Itoa(len(goals))
	}
	return fmt.Sprintf("question %d of %s", slices.Index(goals, q)+1, of)
}

func expected(intent interview.Intent) string {
	least, most := intent.Questions()
	if least == most {
		return strconv.Itoa(most)
	}
	return fmt.Sprintf("%d–%d", least, most)
}

// answers lists the answers before a question, the latest if not all have room.
func (s *screen) answers(current *state.Question, room int) []string {
	t := s.c.Theme
	var topics, words []string
	column := 0
	for _, q := range s.c.State.Questions {
		if q == current {
			break
		}
		if answer, ok := s.answer(q); ok && q.Kind != state.QuestionRecap {
			topic := text.Truncate(text.Line(q.Topic), s.width()/3)
			topics, words = append(topics, topic), append(words, text.Line(answer))
			column = max(column, text.Width(topic))
		}
	}
	var lines []string
	for i, topic := range topics {
		mark := theme.Done
		if words[i] == "" {
			mark, words[i] = theme.Skipped, t.Dim.Render("skipped")
		}
		lines = append(lines, t.Mark(mark)+" "+t.Dim.Render(text.Pad(topic, column))+"   "+words[i])
	}
	if current != nil && room < 2 || len(lines) == 0 {
		return nil
	}
	if hidden := len(lines) - (room - 2); hidden > 1 && current != nil {
		lines = append([]string{t.Dim.Render("… " + text.Plural(hidden, "earlier answer"))}, lines[hidden:]...)
	}
	return append(lines, "")
}

// reproduction shows what the bug's command did, with as much of its output as has room.
func (s *screen) reproduction(room int) []string {
	t, result := s.c.Theme, s.c.State.Before
	if q := s.question(); result == nil || q != nil && q.Kind == state.QuestionWriter {
		return nil
	}
	mark, words := theme.Done, "The bug is reproduced"
	if result.Green() {
		mark, words = theme.Warning, "The command passed, so it doesn't show the bug"
	}
	lines := []string{t.Say(mark, words), "  " + t.Join("$ "+text.Line(result.Command), t.Dim.Render(result.Ending()))}
	output := text.Lines(result.Output)
	for _, line := range output[max(0, len(output)-max(0, min(4, room-6))):] {
		lines = append(lines, "  "+t.Faint.Render("│ ")+t.Dim.Render(line))
	}
	return append(lines, "")
}

// questionRows draws a question, and says which choice is on each of the lines after its text.
func (s *screen) questionRows(q *state.Question) (lines []string, choices []int) {
	t, d := s.c.Theme, s.draft(q)
	title, detail, _ := strings.Cut(strings.TrimSpace(text.Clean(q.Text)), "\n")
	lines = theme.Paint(t.Bold, text.Wrap(title, s.width()))
	if detail != "" {
		lines = append(append(lines, text.Wrap(detail, s.width())...), "")
	}
	for i := range len(q.Options) + 1 {
		prefix := t.Point(i == d.choice)
		if len(q.Options) > 0 {
			prefix += t.Dim.Render(strconv.Itoa(i+1)) + "  "
		}
		width := s.width() - text.Width(prefix)
		var rows []string
		if i < len(q.Options) {
			rows = s.option(q, i, width)
		} else {
			rows = d.input.View(t, width, s.c.Height/3, s.Typing())
		}
		lines, choices = append(lines, text.Hang(prefix, rows)...), append(choices, slices.Repeat([]int{i}, len(rows))...)
	}
	return lines, choices
}

// option draws an option with its reason: beside it if all of them fit so, or else below.
func (s *screen) option(q *state.Question, i, width int) []string {
	t := s.c.Theme
	style, why := t.Plain, reason(q, i)
	if i == s.draft(q).choice {
		style = t.Title
	}
	column, longest := 0, 0
	for j, option := range q.Options {
		column, longest = max(column, text.Width(text.Line(option.Text))+4), max(longest, text.Width(reason(q, j)))
	}
	rows := theme.Paint(style, text.Wrap(text.Line(q.Options[i].Text), width))
	switch {
	case why == "":
		return rows
	case column+longest <= width:
		return []string{text.Pad(rows[0], column) + t.Dim.Render(why)}
	}
	return append(rows, theme.Paint(t.Dim, text.Wrap(why, width))...)
}

func reason(q *state.Question, i int) string {
	why := text.Line(q.Options[i].Why)
	if i == q.Recommended {
		return strings.TrimSuffix("recommended: "+why, ": ")
	}
	return why
}

// waitingRows says what the next question waits for.
func (s *screen) waitingRows() []string {
	t, st := s.c.Theme, s.c.State
	if !s.interviewing() {
		return []string{t.Dim.Render("The interview is over. Every agent is given its answers.")}
	}
	if s.c.Gone || st.Pause != nil {
		return []string{t.Dim.Render("The next question will appear here when the spec is resumed.")}
	}
	what, doing, since := "Preparing the next question", "", st.Updated
	if q := st.LastQuestion(state.QuestionConfirm); q != nil && st.Before == nil && q.Reply != nil && len(q.Options) > 0 && q.Reply.Text == q.Options[0].Text {
		what = "Running your command in a lane"
	}
	for _, call := range st.Running() {
		if call.Role == "interviewer" {
			what, doing, since = "The interviewer is reading the project and your answers", kit.LastActivity(call), call.Started
		}
	}
	return []string{
		s.c.Working(what, since),
		"  " + t.Dim.Render(doing),
	}
}
