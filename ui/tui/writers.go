package tui

import (
	"cmp"
	"path"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// writers is the screen between gates: a live row for each agent, above the
// output of the selected one.
type writers struct {
	c     *kit.Context
	list  kit.List
	log   kit.Log
	moved bool // until then, the selection follows the work
}

// job is a topic or a document, with its latest call, if it has had one.
type job struct {
	name string
	call *state.Call
	mark theme.Mark // when no call runs
}

func (j job) running() bool { return j.call != nil && j.call.Ended.IsZero() }

func (w *writers) jobs() []job {
	st := w.c.State
	d := st.Current()
	if d == nil {
		return nil
	}
	var jobs []job
	for _, topic := range st.Topics {
		if d.Phase == state.PhaseResearch && d.Latest() == nil {
			jobs = append(jobs, job{name: topic.Name, mark: topicMark(topic)})
		}
	}
	for _, call := range st.Calls {
		name := cmp.Or(call.Label, call.Role)
		if i := slices.IndexFunc(jobs, func(j job) bool { return j.name == name }); i >= 0 {
			jobs[i].call = call
		} else if call.Phase == d.Phase && call.Inquiry == 0 {
			jobs = append(jobs, job{name, call, ""})
		}
	}
	return jobs
}

func topicMark(topic *state.Topic) theme.Mark {
	switch {
	case !topic.Done:
		return theme.Pending
	case topic.Text == "":
		return theme.Failed
	}
	return theme.Done
}

func (w *writers) failed() bool {
	d := w.c.State.Current()
	return d != nil && d.Status == state.DocumentFailed
}

func (w *writers) Animated() bool { return w.c.State.Busy }

func (w *writers) move(by int) {
	w.list.Move(by, len(w.jobs()))
	w.log, w.moved = kit.Log{}, true
}

func (w *writers) follow() {
	jobs := w.jobs()
	if w.list.Move(0, len(jobs)); w.moved || len(jobs) == 0 || jobs[w.list.Cursor].running() {
		return
	}
	if i := slices.IndexFunc(jobs, job.running); i >= 0 {
		w.list.Cursor, w.log = i, kit.Log{}
	}
}

func (w *writers) Update(msg tea.Msg) tea.Cmd {
	if changed, ok := msg.(kit.Changed); ok && changed.Shown {
		w.follow()
	} else if ok {
		w.moved = false
	}
	if mouse, ok := msg.(tea.MouseMsg); ok {
		if turn := kit.Wheel(mouse); turn != 0 {
			w.log.Scroll(kit.WheelRows * turn)
		} else if kit.Clicked(mouse) && mouse.Y <= w.listHeight(len(w.jobs())) && w.list.Click(mouse.Y-1, len(w.jobs())) {
			w.move(0)
		}
	}
	return nil
}

func (w *writers) Actions() []kit.Action {
	send := func(verb control.Verb) func() tea.Cmd {
		return func() tea.Cmd { return w.c.Send(control.Command{Verb: verb}) }
	}
	working := func() bool { return w.c.State.Busy && !w.c.Gone && w.c.State.Pause == nil }
	several := func() bool { return len(w.jobs()) > 1 }
	page := func(by int) func() tea.Cmd { return kit.Do(func() { w.log.Scroll(by * w.c.Height / 2) }) }
	return []kit.Action{
		{Keys: kit.Keys("r"), Short: "retry", Help: "Ask its writer for the document again", When: w.failed, Changes: true, Do: send(control.Retry)},
		{Keys: kit.Keys("down", "j"), Short: "next agent", Help: "Show the next agent's output", When: several, Motion: true, Do: kit.Do(func() { w.move(1) })},
		{Keys: kit.Keys("up", "k"), Help: "Show the output of the agent before", When: several, Motion: true, Do: kit.Do(func() { w.move(-1) })},
		{Keys: kit.Keys("pgup"), Help: "Scroll the output up", Motion: true, Do: page(-1)},
		{Keys: kit.Keys("pgdown"), Help: "Scroll the output down", Motion: true, Do: page(1)},
		{Keys: kit.Keys("p"), Short: "pause", Help: "Pause once these agents have finished", When: working, Changes: true, Do: send(control.Pause)},
		{Help: "Stop the agents now", When: working, Changes: true, Do: func() tea.Cmd {
			return w.c.Confirm("Stop the agents now?", "Nothing is deleted. They begin again when you resume.", send(control.Cancel))
		}},
	}
}

func (w *writers) listHeight(jobs int) int { return max(1, min(jobs, w.c.Height/3)) }

func (w *writers) View() string {
	t, width, jobs := w.c.Theme, kit.Inner(w.c.Width), w.jobs()
	names := 0
	for _, j := range jobs {
		names = max(names, min(text.Width(j.name), width/3))
	}
	top := kit.Pane{Title: w.title(), Note: w.c.RateLimit(), Height: w.listHeight(len(jobs)), Focused: true}
	top.Lines = w.list.View(top.Height, len(jobs), func(i int, selected bool) string {
		return t.Point(selected) + w.row(jobs[i], names, width-2)
	})
	below := kit.Pane{Title: "Output", Height: w.c.Height - top.Height - 3}
	if len(jobs) == 0 {
		top.Lines = kit.Empty(t, "Each agent will have a row here.", width)
	} else if call := jobs[w.list.Cursor].call; call != nil {
		below.Note = t.Dim.Render(text.Line(call.Role + " · " + call.Agent))
		below.Lines = w.output(call, width, below.Height)
	}
	if blocker := w.blocker(); blocker != "" {
		below = kit.Pane{Height: below.Height, Lines: text.Hang(t.Mark(theme.NeedsPerson)+" ", text.Wrap(text.Clean(blocker), width-2))}
	} else if len(below.Lines) == 0 {
		below.Lines = kit.Empty(t, "What the agent reads, runs and says will appear here.", width)
	}
	return strings.Join(kit.Stack(t, w.c.Width, top, below), "\n")
}

func (w *writers) title() string {
	d := w.c.State.Current()
	switch {
	case d == nil:
		return ""
	case d.Latest() != nil:
		return "Revising " + text.Line(path.Base(d.Path))
	case d.Phase == state.PhaseResearch:
		return "Researching"
	}
	return "Writing " + text.Line(path.Base(d.Path))
}

// blocker is what a person must do before the writing can go on.
func (w *writers) blocker() string {
	switch st := w.c.State; {
	case st.Pause != nil && !st.Busy:
		return st.Pause.Message + "\n\nPress ctrl+r to " + resumeHint(w.c) + "."
	case w.failed():
		return st.Current().Path + " was not written: " + st.Current().Failure + "\n\nPress r to try again."
	}
	return ""
}

func (w *writers) row(j job, names, width int) string {
	t := w.c.Theme
	mark, doing, took := j.mark, "waiting", ""
	if j.call != nil {
		doing, took = text.Line(string(j.call.Outcome)+" "+j.call.Detail), text.Duration(j.call.Ended.Sub(j.call.Started))
		if mark = cmp.Or(mark, theme.Done); j.call.Outcome != state.CallDone {
			mark = theme.Failed
		}
	}
	glyph := t.Mark(mark)
	if j.running() && w.c.Gone {
		glyph, doing, took = t.Mark(theme.Paused), "stopped", ""
	} else if j.running() {
		glyph, doing, took = w.c.Spinner(), kit.LastActivity(j.call), text.Duration(w.c.Now.Sub(j.call.Started))
	}
	return text.Spread(glyph+" "+text.Fit(text.Line(j.name), names)+"  "+t.Dim.Render(doing), t.Dim.Render(took), width)
}

func (w *writers) output(call *state.Call, width, height int) []string {
	t, lines := w.c.Theme, call.Lines
	return w.log.View(height, len(lines), func(i int) []string {
		lead, style := kit.OutputStyle(t, lines[i])
		return text.Hang(lead, theme.Paint(style, text.Wrap(text.Clean(lines[i].Text), width-text.Width(lead))))
	})
}
