// Package gate is the screen where a person reads a document, comments on it
// and approves its exact text.
package gate

import (
	"path"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Screen shows one phase's document, whatever its status.
type Screen struct {
	gateOf
	status statusLine
	shown  bool

	renderer *markdown.Renderer
	theme    *theme.Theme // the renderer's

	page       *page     // the revision in view; empty before the first
	briefing   *briefing // nil except at the tasks gate
	lastSeen   int       // the last revision that this viewer saw at its gate
	firstDrawn firstDrawn

	awaitsAnswer bool // this viewer has asked a question, and not moved since

	viewMode   viewMode
	onBriefing bool // the main pane shows the briefing, not the document
	focus      side
	pager      kit.Pager
	lists      [sides]kit.List
	query      string
}

// gateOf finds one phase's document in the shared state.
type gateOf struct {
	c     *kit.Context
	phase state.Phase
}

// document is never nil, so that the key table can be read without a spec.
func (s gateOf) document() *state.Document {
	if d := s.c.State.Document(s.phase); d != nil {
		return d
	}
	return &state.Document{Status: state.DocumentPending}
}

func (s gateOf) name() string { return text.Line(path.Base(s.document().Path)) }

// open reports whether the document waits for approval.
func (s gateOf) open() bool { return s.c.State.OpenGate() == s.document() }

// viewMode is a way to show the document.
type viewMode int

const (
	rendered viewMode = iota
	source
	changes
)

// painted says that blocks have their styles now.
type painted struct{}

// New makes the screen of a phase's document.
func New(c *kit.Context, phase state.Phase) *Screen {
	of := gateOf{c, phase}
	return &Screen{gateOf: of, status: statusLine{gateOf: of}, page: newPage(0, &state.Revision{})}
}

func (s *Screen) written() bool { return s.page.number > 0 }

func (s *Screen) send(command control.Command) tea.Cmd {
	command.Document = s.phase
	return s.c.Send(command)
}

// Update implements kit.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		s.status.noteFailure(msg.Events)
		if s.shown = msg.Shown; !s.shown {
			s.firstDrawn = firstDrawn{}
			return nil
		}
		return tea.Batch(s.refresh(), s.paint())
	case diffReady:
		msg.page.diff = msg.diff
	case tea.MouseMsg:
		s.mouse(msg)
	case painted:
	default:
		return nil
	}
	return s.paint()
}

// refresh brings the screen in line with the state.
func (s *Screen) refresh() tea.Cmd {
	if s.theme != s.c.Theme {
		s.theme, s.renderer = s.c.Theme, markdown.NewRenderer(s.c.Theme)
	}
	d := s.document()
	var compare tea.Cmd
	if len(d.Revisions) != s.page.number {
		compare = s.reload(d)
	}
	s.page.annotate(d, s.inquiries())
	s.updateBriefing(d)
	s.keepAnswerInView()
	return tea.Batch(compare, s.markSeen(d))
}

// reload turns to the latest revision, with the cursor on the same block.
func (s *Screen) reload(d *state.Document) tea.Cmd {
	old := s.page
	s.page = newPage(len(d.Revisions), d.Latest())
	if len(old.Blocks) > 0 {
		was := old.Blocks[old.BlockAt(old.lineOf(s.viewMode, s.pager.Cursor))]
		block := s.page.find(was.Source, was.Line)
		if block < 0 {
			block = s.page.BlockAt(was.Line)
		}
		into := old.lineOf(s.viewMode, s.pager.Cursor) - was.Line
		s.pager.Cursor = s.page.entryAt(s.viewMode, s.page.lineOf(rendered, block)+into)
	}
	if s.page.number == 1 {
		return nil
	}
	p, last := s.page, max(s.lastSeen, d.Seen[s.c.Viewer])
	p.since, p.unseen = p.number-1, last > 0 && last < p.number
	if p.unseen {
		p.since = last
	}
	before, after := d.Revisions[p.since-1].Text, d.Latest().Text
	if d.Revisions[p.since-1].Hash == s.c.State.Accepted {
		before = specfiles.BeforeEdit(s.c.State, d.Latest())
	}
	return func() tea.Msg { return diffReady{p, compare(before, after)} }
}

// markSeen skips drafts, which lint may replace before anyone reads them.
func (s *Screen) markSeen(d *state.Document) tea.Cmd {
	if !s.open() || s.lastSeen == s.page.number {
		return nil
	}
	s.lastSeen = s.page.number
	if s.c.ReadOnly || s.c.Gone || d.Seen[s.c.Viewer] == s.lastSeen {
		return nil
	}
	return s.send(control.Command{Verb: control.Seen, ID: s.lastSeen})
}

// paint asks for the styles of the blocks in view, and once they have them,
// for those a screen away on either side.
func (s *Screen) paint() tea.Cmd {
	if !s.shown || s.onBriefing || s.viewMode != rendered {
		return nil
	}
	sheet := s.sheet()
	for _, beyond := range []int{0, sheet.Height} {
		first, end := s.pager.Span(sheet, beyond)
		if job := s.renderer.Paint(s.page.Blocks[first:end]); job != nil {
			return func() tea.Msg {
				job()
				return painted{}
			}
		}
	}
	return nil
}

// Animated implements kit.Screen.
func (s *Screen) Animated() bool {
	return s.open() && s.mainInView() && !s.approvable() || s.status.working() || s.trying() || s.c.Answering() != nil || s.status.draftingAhead() != nil
}
