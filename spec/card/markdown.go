package card

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
)

// recordLimit bounds a message or an output in the file; the logs keep the whole.
const recordLimit = 32000

// Markdown gives the card's file.
func (c Card) Markdown() string {
	p := page{c.frontMatter(), "# " + excerpt.Line("T-"+c.ID+" "+c.Title)}
	c.writeTask(&p)
	p.section("Build Result", "Not built yet.", func() {
		c.Build.write(&p)
		c.writeFailure(&p)
	})
	p.section("Evaluation Result", "Not evaluated yet.", func() { c.Evaluation.write(&p, c.Criteria) })
	p.section("Dispatch History", "Not dispatched yet.", func() {
		p.table([]string{"Time", "Run", "Result", "Took"}, mapped(c.History, func(d Dispatch) string {
			return row(stamp(d.At), d.RunID, d.Result, d.Took.Round(time.Second).String())
		}))
	})
	return p.String()
}

// frontMatter relies on every escape of a Go string being one of YAML's too.
func (c Card) frontMatter() string {
	negotiating := "null"
	if !c.NegotiatingAt.IsZero() {
		negotiating = stamp(c.NegotiatingAt)
	}
	depends := mapped(c.DependsOn, func(id string) string { return fmt.Sprintf("%q", id) })
	return fmt.Sprintf(`---
task_id: %q
group_id: %q
wave: %d
depends_on: [%s]
status: %s
spec_ready: %t
experience_ready: %t
workflow_run_id: %q
retry_count: %d
negotiating_at: %s
---`, c.ID, c.Group, c.Wave, strings.Join(depends, ", "), c.Status, c.SpecReady, c.ExperienceReady, c.RunID, c.Retries, negotiating)
}

func (b Build) write(p *page) {
	if b.Message != "" {
		p.add("The builder's account:", excerpt.Ends(recordLimit, "", b.Message))
	}
	if len(b.Files) > 0 {
		p.add("Files changed:", excerpt.First(recordLimit, "", b.Files))
	}
	p.table([]string{"Experience", "Use", "Note"}, mapped(b.Applied, func(a Applied) string {
		return row(a.ID, either(a.Used, "applied", "set aside"), a.Note)
	}))
}

func (e Evaluation) write(p *page, criteria []doc.Criterion) {
	if e.Verdict != "" {
		verdict := "Verdict: " + excerpt.Line(e.Verdict)
		if e.Took > 0 {
			verdict += fmt.Sprintf(" (%s)", e.Took.Round(time.Millisecond))
		}
		p.add(verdict)
	}
	if e.Verdict != "" || len(e.Results) > 0 {
		p.table([]string{"Criterion", "Verdict", "Evidence"}, mapped(criteria, func(c doc.Criterion) string {
			i := slices.IndexFunc(e.Results, func(r doc.Judgment) bool { return r.ID == c.ID })
			if i < 0 {
				return row(c.ID, "not judged", "")
			}
			return row(c.ID, either(e.Results[i].Pass, "PASS", "FAIL"), e.Results[i].Evidence)
		}))
	}
	if e.Check != "" {
		p.add("Check:", excerpt.Ends(recordLimit, "", "$ "+e.Check+"\n"+e.Output))
	}
}

// section adds a heading and what write adds, or empty if that is nothing.
func (p *page) section(heading, empty string, write func()) {
	p.add("## " + heading)
	before := len(*p)
	write()
	if len(*p) == before {
		p.add(empty)
	}
}

func (p *page) table(columns, rows []string) {
	if len(rows) > 0 {
		p.add(row(columns...) + "\n" + strings.Repeat("|---", len(columns)) + "|\n" + strings.Join(rows, "\n"))
	}
}

func row(cells ...string) string {
	cells = mapped(cells, func(cell string) string { return strings.ReplaceAll(excerpt.Line(cell), "|", `\|`) })
	return "| " + strings.Join(cells, " | ") + " |"
}

func either(first bool, yes, no string) string {
	if first {
		return yes
	}
	return no
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
