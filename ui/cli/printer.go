package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/narrate"
)

// allDone is the last line of a complete run, which scripts look for.
const allDone = "ALL_TASKS_COMPLETE"

// events is the reading half of a control.Run.
type events interface {
	Since(ctx context.Context, seq int) ([]state.Event, error)
}

// printer prints a spec's events as plain lines or as JSON. It ignores
// a failed write: the journal has it all, and the run needs no reader.
type printer struct {
	out   *bufio.Writer
	json  bool
	from  int // events up to this one are not printed
	state *state.State
	idle  bool // the coordinator can do no more by itself
}

func newPrinter(w io.Writer, asJSON bool) *printer {
	return &printer{out: bufio.NewWriter(w), json: asJSON, state: new(state.State)}
}

// follow prints until the coordinator has gone, or over says to stop.
func (p *printer) follow(ctx context.Context, source events, over func() bool) error {
	for !over() {
		batch, err := source.Since(ctx, p.state.Seq)
		if errors.Is(err, control.ErrGone) {
			break
		} else if err != nil {
			return err
		}
		for _, e := range batch {
			if err := p.take(e); err != nil {
				return err
			}
		}
		p.out.Flush()
	}
	return nil
}

func (p *printer) take(e state.Event) error {
	if err := p.state.Apply(e); err != nil {
		return err
	}
	switch e.Body.(type) {
	case *state.BecameIdle:
		p.idle = true
	case *state.BecameBusy, *state.CoordinatorStarted:
		p.idle = false
	}
	switch {
	case e.Seq <= p.from:
	case p.json:
		if ahead, ok := e.Body.(*state.DraftedAhead); ok {
			// Its text is printed by the document_written that follows an approval, and not before.
			e.Body = &state.DraftedAhead{OfDocument: ahead.OfDocument, Basis: ahead.Basis}
		}
		line, err := e.MarshalJSON()
		if err != nil {
			return err
		}
		_ = writeJSON(p.out, line)
	default:
		p.line(narrate.Event(p.state, e))
	}
	return nil
}

// line prints narration. Other people's words in it can't spell allDone, not
// even for a script that searches the whole output.
func (p *printer) line(narration string) {
	if narration != "" {
		_, _ = p.out.WriteString(strings.ReplaceAll(narration, allDone, `ALL\_TASKS\_COMPLETE`) + "\n")
	}
}

func (p *printer) summarise(outcome state.Outcome) {
	if p.json {
		return
	}
	p.line("\n" + strings.Join(narrate.Summary(p.state), "\n"))
	if outcome == state.Complete && p.state.Phase() != state.PhaseEpic {
		_, _ = p.out.WriteString(allDone + "\n")
	}
	p.out.Flush()
}
