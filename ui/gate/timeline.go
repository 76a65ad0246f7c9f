package gate

import (
	"flowgate/flow/analyze"
	"flowgate/ui/chart"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// timeline shows how the run would go, by the graph that will schedule it.
func (b *briefing) timeline() {
	if len(b.Expected) < 2 {
		return
	}
	forecast := analyze.Forecast(b.Expected)
	b.section("Expected timeline", []item{{words: narrate.Forecast(b.Briefing), forecast: &forecast}})
}

func (b *briefing) timelineRows(it item, width int) []string {
	t := b.c.Theme
	rows := append(text.Wrap(it.words, width), chart.Timeline(t, *it.forecast, width, "")...)
	return append(rows, text.Truncate(chart.Legend(t), width))
}
