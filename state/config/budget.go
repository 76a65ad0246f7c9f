package config

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Budget is what a run may spend before it pauses. A zero field follows from the plan.
type Budget struct {
	Calls int     `json:"calls,omitzero"`
	USD   float64 `json:"usd,omitzero"`
}

// ParseBudget reads "25", "$25", "200calls" or "$25,200calls".
func ParseBudget(text string) (Budget, error) {
	var b Budget
	for part := range strings.SplitSeq(strings.ToLower(text), ",") {
		if !b.take(strings.TrimSpace(part)) {
			return Budget{}, fmt.Errorf("%q is not a budget: write dollars (25), calls (200calls) or both (25,200calls)", text)
		}
	}
	return b, nil
}

// take refuses a second amount of one kind, so that "$1,000" is never one dollar.
func (b *Budget) take(part string) bool {
	if count, ok := strings.CutSuffix(strings.TrimSuffix(part, "s"), "call"); ok {
		calls, err := strconv.Atoi(strings.TrimSpace(count))
		first := b.Calls == 0
		b.Calls = calls
		return err == nil && first && calls > 0
	}
	usd, err := strconv.ParseFloat(strings.TrimPrefix(part, "$"), 64)
	first := b.USD == 0
	b.USD = usd
	return err == nil && first && usd > 0 && !math.IsInf(usd, 0)
}

// String returns the form that ParseBudget reads, or nothing for a zero budget.
func (b Budget) String() string {
	var parts []string
	if b.USD != 0 {
		parts = append(parts, "$"+strconv.FormatFloat(b.USD, 'f', -1, 64))
	}
	if b.Calls != 0 {
		parts = append(parts, strconv.Itoa(b.Calls)+"calls")
	}
	return strings.Join(parts, ",")
}

func (b Budget) over(older Budget) Budget {
	return Budget{Calls: cmp.Or(b.Calls, older.Calls), USD: cmp.Or(b.USD, older.USD)}
}
