package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flowgate/spec/plan"
)

// shape is a plan with nothing but its order. Each task writes one file.
type shape []task

type task struct {
	phase  int
	after  []int // earlier tasks of its phase
	judged bool  // its check is prose
}

func independent(n int) shape { return make(shape, n) }

func chain(n int) shape {
	s := make(shape, n)
	for i := 1; i < n; i++ {
		s[i].after = []int{i - 1}
	}
	return s
}

// shapeOf keeps what holds a plan's tasks back: Depends, order, phases and shared files.
func shapeOf(p *plan.Plan) shape {
	s := make(shape, len(p.Tasks))
	for i, t := range p.Tasks {
		s[i].phase = t.Phase
		from := slices.IndexFunc(p.Tasks, func(other plan.Task) bool { return other.Key == t.From })
		for j, earlier := range p.Tasks[:i] {
			if earlier.Phase == t.Phase && (j < from || slices.Contains(t.Depends, earlier.Key) || plan.Overlap(t.Files, earlier.Files)) {
				s[i].after = append(s[i].after, j)
			}
		}
	}
	return s
}

func (s shape) id(i int) string    { return fmt.Sprintf("%d.%d", s[i].phase+1, i+1) }
func (s shape) title(i int) string { return fmt.Sprintf("Write file %d", i+1) }

func (s shape) depends(i int) []string {
	ids := []string{}
	for _, j := range s[i].after {
		ids = append(ids, s.id(j))
	}
	return ids
}

func (s shape) markdown() string {
	const block = `- [ ] %[1]s %[2]s
  - **Do**: Write the task's id to its file
  - **Files**: %[1]s.txt
  - **Depends**: %[3]s
  - **Done when**: the file is there
  - **Verify**: %[4]s
  - **Commit**: feat: task %[1]s
  - _Requirements: FR-1, AC-1.1_

`
	var text strings.Builder
	for i, t := range s {
		if i == 0 || t.phase != s[i-1].phase {
			fmt.Fprintf(&text, "## Phase %d: Files\n\n", t.phase+1)
		}
		verify := "`test -f " + s.id(i) + ".txt`"
		if t.judged {
			verify = "Open the file and read it"
		}
		fmt.Fprintf(&text, block, s.id(i), s.title(i), cmp.Or(strings.Join(s.depends(i), ", "), "none"), verify)
	}
	return text.String()
}

// criticalPath counts the calls in a row of the best schedule at a width, with the
// review that ends each phase. The task with the longest chain behind it goes first.
func (s shape) criticalPath(width int) int {
	behind, open := make([]int, len(s)), make([]int, len(s))
	for i, t := range slices.Backward(s) {
		open[i] = i
		for _, j := range t.after {
			behind[j] = max(behind[j], behind[i]+1)
		}
	}
	slices.SortStableFunc(open, func(a, b int) int { return cmp.Or(s[a].phase-s[b].phase, behind[b]-behind[a]) })
	calls := 0
	for len(open) > 0 {
		phase := s[open[0]].phase
		var round []int
		for _, i := range open {
			if len(round) < width && s[i].phase == phase && !slices.ContainsFunc(s[i].after, func(j int) bool { return slices.Contains(open, j) }) {
				round = append(round, i)
			}
		}
		open = slices.DeleteFunc(open, func(i int) bool { return slices.Contains(round, i) })
		if calls++; len(open) == 0 || s[open[0]].phase != phase {
			calls++
		}
	}
	return calls
}
