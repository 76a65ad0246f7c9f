package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration writes a span in its largest units: 48s, 3m05s, 18m, 2h05m, 3d.
func Duration(d time.Duration) string {
	seconds := int(max(0, d) / time.Second)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < 10*time.Minute:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	case d < time.Hour:
		return fmt.Sprintf("%dm", seconds/60)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	}
	return fmt.Sprintf("%dd", seconds/86400)
}

// Took is Duration for something that has ended, with tenths while they matter: 1.8s.
func Took(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", max(0, d).Seconds())
	}
	return Duration(d)
}

// Ago says how long ago something was: "just now", "5m ago", "3d ago".
func Ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	}
	return Duration(d) + " ago"
}

// Money writes dollars, with cents unless they are whole: $3.12, $20.
func Money(usd float64) string {
	if usd == float64(int64(usd)) {
		return fmt.Sprintf("$%.0f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Cost writes what an agent reported, which is an estimate: "about $3.12".
func Cost(usd float64) string {
	if usd > 0 {
		return "about " + Money(usd)
	}
	return "no cost reported"
}

// Count writes a large number in short: 950, 12.3k, 4.1M.
func Count(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}

// Plural counts things: "1 task", "2 tasks", "2 fixes", "2 entries".
func Plural(n int, noun string) string {
	switch last := len(noun) - 1; {
	case n == 1:
	case noun[last] == 'x' || noun[last] == 's':
		noun += "es"
	case noun[last] == 'y':
		noun = noun[:last] + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// FirstFew names the first few, and counts the rest: "a, b and 3 more".
func FirstFew(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
