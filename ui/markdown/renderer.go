package markdown

import (
	"strings"
	"sync"
	"sync/atomic"

	"flowgate/ui/theme"
)

// maxPainted is the longest span that gets styles. Inline markup and lexers
// can take quadratic time, and plain text loses nothing.
const maxPainted = 16 << 10

// Renderer draws blocks in one theme. Painting a span of text is the slow step:
// it happens once, away from the screen, and serves every width and revision.
// Only the job that Paint returns may run on another goroutine.
type Renderer struct {
	theme   *theme.Theme
	asked   map[span]bool
	painted sync.Map     // span to string
	jobs    atomic.Int64 // those finished
}

// span is text that is painted as one.
type span struct {
	text     string
	language string // empty for prose
}

// drawing is a block's rows, with what they depend on.
type drawing struct {
	rows    []string
	by      *Renderer
	width   int
	jobs    int64
	missing []span // still plain
}

// NewRenderer makes a renderer with nothing painted yet.
func NewRenderer(t *theme.Theme) *Renderer { return &Renderer{theme: t, asked: map[span]bool{}} }

// Rows draws a block in at least one row, without waiting: what is not yet
// painted is plain text in the same layout.
func (r *Renderer) Rows(b *Block, width int) []string {
	d, jobs := &b.drawn, r.jobs.Load()
	if d.by != r || d.width != width || len(d.missing) > 0 && d.jobs != jobs {
		p := drawer{Renderer: r}
		rows := p.block(b, width)
		*d = drawing{rows, r, width, jobs, p.missing}
	}
	return d.rows
}

// Paint returns the job that paints what Rows last left plain in blocks, or
// nil if there is none that an earlier job does not have.
func (r *Renderer) Paint(blocks []*Block) func() {
	var spans []span
	for _, b := range blocks {
		for _, missing := range b.drawn.missing {
			if !r.asked[missing] {
				r.asked[missing], spans = true, append(spans, missing)
			}
		}
	}
	if len(spans) == 0 {
		return nil
	}
	return func() {
		options := glamourOptions(r.theme)
		for _, each := range spans {
			if each.language == "" {
				r.painted.Store(each, renderProse(each.text, options))
			} else {
				r.painted.Store(each, Highlight(r.theme, each.text, each.language))
			}
		}
		r.jobs.Add(1)
	}
}

// Render draws all of a short document at once, in rows of at most width
// cells. It takes about a millisecond for each kilobyte.
func Render(t *theme.Theme, source string, width int) []string {
	r, blocks := NewRenderer(t), Parse(source).Blocks
	for _, b := range blocks {
		r.Rows(b, width)
	}
	if job := r.Paint(blocks); job != nil {
		job()
	}
	var rows []string
	for _, b := range blocks {
		if b.Gap {
			rows = append(rows, "")
		}
		rows = append(rows, r.Rows(b, width)...)
	}
	return rows
}

// drawer draws one block, and notes the spans that it had to leave plain.
type drawer struct {
	*Renderer
	missing []span
}

func (p *drawer) prose(s string) string {
	if !strings.ContainsAny(s, "*_`[\\") {
		return s
	}
	return p.styled(span{text: s})
}

func (p *drawer) styled(r span) string {
	if painted, ok := p.painted.Load(r); ok {
		return painted.(string)
	}
	if len(r.text) <= maxPainted {
		p.missing = append(p.missing, r)
	}
	return r.text
}
