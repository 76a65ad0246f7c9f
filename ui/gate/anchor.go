package gate

import "strings"

// quote is the text that a comment on a block is sent with. Where another
// block reads the same, it starts early enough to tell the two apart.
func (p *page) quote(block int) string {
	const reach = 8
	b := p.Blocks[block]
	identical := 0
	for _, other := range p.Blocks {
		if other.Source == b.Source {
			identical++
		}
	}
	if identical > 1 {
		lines := strings.Split(p.text, "\n")
		for first := block - 1; first >= max(0, block-reach); first-- {
			if quote := strings.Join(lines[p.Blocks[first].Line:b.End], "\n"); strings.Count(p.text, quote) == 1 {
				return quote
			}
		}
	}
	return b.Source
}

// find returns the block that a quote has become, or -1: the one that reads
// the same, else the one where the quote ends, else the one most like it.
// Among equals, the nearest to a line wins.
func (p *page) find(quote string, near int) int {
	if quote = strings.TrimRight(quote, " \n"); quote == "" {
		return -1
	}
	same := func(source string) float64 {
		if strings.TrimRight(source, " ") == quote {
			return 1
		}
		return 0
	}
	if block := p.best(near, same); block >= 0 {
		return block
	}
	if at := strings.Index(p.text, quote); at >= 0 {
		return p.BlockAt(strings.Count(p.text[:at+len(quote)], "\n"))
	}
	return p.best(near, similarityTo(quote))
}

func (p *page) best(near int, score func(source string) float64) int {
	const alike = 0.35
	distance := func(block int) int { return max(p.Blocks[block].Line-near, near-p.Blocks[block].Line) }
	best, top := -1, alike
	for i, b := range p.Blocks {
		if s := score(b.Source); s > top || s == top && best >= 0 && distance(i) < distance(best) {
			best, top = i, s
		}
	}
	return best
}

// similarityTo scores a text from 0 to 1 by the runs of four bytes that it
// shares with quote, which needs no words and so serves Chinese as well.
func similarityTo(quote string) func(string) float64 {
	const run = 4
	have, used := map[string]int{}, map[string]int{}
	for i := run; i <= len(quote); i++ {
		have[quote[i-run:i]]++
	}
	return func(source string) float64 {
		clear(used)
		shared := 0
		for i := run; i <= len(source); i++ {
			if piece := source[i-run : i]; have[piece] > 0 && used[piece] < have[piece] {
				used[piece]++
				shared++
			}
		}
		return 2 * float64(shared) / float64(len(quote)+len(source))
	}
}
