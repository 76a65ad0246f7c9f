package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// Gaps says what the plan leaves unsaid about a task.
type Gaps struct {
	Files, Depends bool
	Verify         bool // it has no command of its own
	Prose          bool // and that is because its Verify is a sentence
	Criteria       bool
}

// Gaps returns what could be supplied for the task at an index.
func (p *Plan) Gaps(i int) Gaps {
	t, text := &p.written[i], p.items[i].fields.text
	if t.Kind == Delivery {
		return Gaps{}
	}
	if t.Kind == Human {
		return Gaps{Depends: t.Depends == nil}
	}
	g := Gaps{
		// The paths in a spec-kit title are only those that it happens to mention.
		Files:    !t.Checkpoint() && text[filesField] == "" && (t.Files == nil || p.Dialect == SpecKit),
		Depends:  !t.Checkpoint() && t.Depends == nil,
		Verify:   t.Check.Command == "" || text[verifyField] == "" && t.Check == p.shared,
		Criteria: t.DoneWhen == "",
	}
	g.Prose = g.Verify && text[verifyField] != ""
	return g
}

// Refusal says why one field of an addition was not used.
type Refusal struct {
	Task  string
	Field Field
	Why   string
}

// Completed is a plan's tasks with what was supplied for them.
type Completed struct {
	Tasks   []Task
	Refused []Refusal
}

// Complete applies additions to the plan's tasks. What the plan says wins. A field
// that is wrong is refused, which leaves the task in its written order or with a
// judged check. With inOrder, no addition can move a task ahead of an earlier one.
func (p *Plan) Complete(additions []Addition, inOrder bool) Completed {
	if len(additions) == 0 {
		return Completed{Tasks: p.Tasks}
	}
	c := completer{Plan: p, inOrder: inOrder, accepted: make([]Addition, len(p.Tasks)), grouped: make([]int, len(p.Tasks)+1)}
	for i, t := range p.Tasks {
		if c.grouped[i+1] = c.grouped[i]; t.Group != t.Key || i+1 < len(p.Tasks) && p.Tasks[i+1].Group == t.Key {
			c.grouped[i+1]++
		}
	}
	for _, a := range additions {
		if i, known := p.index[a.Task]; known {
			c.accepted[i] = c.lint(i, a)
		}
	}
	// Each round gives up more of the supplied order, and the last leaves the plan's own.
	for round := 0; ; round++ {
		completed := c.apply()
		cycle := completed.findCycle()
		if cycle == nil || round > len(cycleBreakers) {
			completed.group()
			return Completed{completed.Tasks, c.refused}
		}
		c.breakCycle(round, cycle)
	}
}

type completer struct {
	*Plan
	inOrder  bool
	accepted []Addition // by task
	grouped  []int      // by index: how many tasks before it share a lane with another
	refused  []Refusal
}

// lint returns the part of an addition that can be used.
func (c *completer) lint(i int, a Addition) Addition {
	gaps, t := c.Gaps(i), c.written[i]
	keep := func(field Field, value *string, wanted bool, read func() error) {
		if !wanted || *value == "" {
			*value = ""
		} else if err := read(); err != nil {
			c.refused, *value = append(c.refused, Refusal{t.Key, field, err.Error()}), ""
		}
	}
	keep(AddedKind, &a.Kind, t.Kind == Ordinary && !SaysNone(a.Kind), func() (err error) { t.Kind, err = c.kind(i, a.Kind); return err })
	built, checked := t.Kind == c.written[i].Kind, t.Kind != Human && t.Kind != Delivery
	keep(AddedFiles, &a.Files, gaps.Files && built, func() error { return lintFiles(a.Files) })
	keep(AddedDepends, &a.Depends, gaps.Depends && (built || t.Kind == Human), func() error { _, err := c.depends(i, a.Depends); return err })
	if check := parseBareCheck(a.Verify); SaysNone(a.Verify) {
		a.Verify = ""
	} else if check.Why == hasProse && !strings.HasPrefix(a.Verify, "`") {
		a.Verify, a.Criteria = "", append(slices.Clip(a.Criteria), a.Verify)
	}
	keep(AddedVerify, &a.Verify, gaps.Verify && checked, func() error { _, err := c.check(i, a.Verify); return err })
	if !gaps.Criteria || !checked {
		a.Criteria = nil
	}
	return a
}

var noValue = doc.Pattern(`(?i)^[\s(\x60]*(?:none|n/a|-|无)[\s)\x60.]*(?:$|[(—–]|- )`)

// SaysNone reports whether a supplied value only says that there is none.
func SaysNone(value string) bool { return noValue().MatchString(value) }

func (c *completer) kind(i int, word string) (Kind, error) {
	kind, known := map[string]Kind{"checkpoint": Verify, "delivery": Delivery, "human": Human}[strings.ToLower(strings.Trim(word, "`*. "))]
	switch t := c.written[i]; {
	case !known:
		return Ordinary, fmt.Errorf("%q is not checkpoint, delivery or human", word)
	case kind != Human && len(t.Files) > 0 && !t.NoCommit && !c.Gaps(i).Files:
		return Ordinary, errors.New("the plan names files that the task changes, so it must be built")
	case kind != Verify && c.grouped[i+1] > c.grouped[i]:
		return Ordinary, errors.New("the task shares a lane with its neighbours")
	}
	return kind, nil
}

func lintFiles(text string) error {
	files := listedFiles(text)
	if len(files) == 0 && !SaysNone(text) {
		return errors.New("it names no file")
	}
	if i := slices.IndexFunc(files, func(file string) bool { return !filepath.IsLocal(file) || file[0] == '~' }); i >= 0 {
		return fmt.Errorf("%s is outside the repository", files[i])
	}
	return nil
}

// depends reads a list of keys, or "none" as an empty list.
func (c *completer) depends(i int, text string) ([]string, error) {
	keys := []string{}
	if SaysNone(text) {
		return keys, nil
	}
	for _, key := range strings.FieldsFunc(parenthesised().ReplaceAllString(text, " "), func(r rune) bool { return strings.ContainsRune(" \t,;，、`", r) }) {
		j, known := c.index[key]
		switch {
		case key == "and":
			continue
		case !known:
			return nil, fmt.Errorf("%s is not a task of this plan", key)
		case j == i:
			return nil, errors.New("a task cannot depend on itself")
		case j > i && (c.inOrder || c.grouped[j+1] > c.grouped[i]):
			return nil, fmt.Errorf("%s is written later, and cannot be moved ahead", key)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, errors.New("it names no task")
	}
	return keys, nil
}

// check makes a task's check of a supplied Verify. The commands that the plan gives all tasks still run.
func (c *completer) check(i int, text string) (Check, error) {
	check, err := SuppliedCommand(text)
	if err != nil {
		return check, err
	}
	if own := c.written[i].Check; own.Command != "" && own.Command != check.Command {
		check = ParseCheck(AsCode(check.Command) + "\n" + AsCode(own.Command))
	}
	if c.written[i].Kind == Red {
		check.Judged, check.Why = true, c.written[i].Check.Why
	}
	return check, nil
}

// SuppliedCommand reads a command that the plan does not have. It must be one
// that a lane can run, and whose exit status decides.
func SuppliedCommand(text string) (Check, error) {
	check := parseBareCheck(text)
	if check.Judged {
		return check, errors.New(strings.Replace(check.Why, "its Verify", "it", 1))
	}
	if command := remoteIn(check.Command); command != "" {
		return check, fmt.Errorf("`%s` needs the remote, and a lane has none", command)
	}
	return check, nil
}

// SuppliedStep reads a set-up or build command, and puts it after an earlier one, if any.
func SuppliedStep(earlier, text string) (string, error) {
	check := parseBareCheck(text)
	if check.Command == "" {
		return "", errors.New("it is not a shell command")
	}
	if earlier != "" {
		check = ParseCheck(AsCode(earlier) + "\n" + AsCode(check.Command))
	}
	return check.Command, nil
}

// apply returns a copy of the plan with the accepted additions, in order but not yet in groups.
func (c *completer) apply() *Plan {
	completed := *c.Plan
	completed.Tasks, completed.Problems = slices.Clone(c.written), nil
	for i := range c.accepted {
		if a := &c.accepted[i]; len(a.Lines()) > 0 {
			c.supply(i, &completed.Tasks[i], a)
		}
	}
	completed.order()
	return &completed
}

// supply changes a task by an addition that has passed lint.
func (c *completer) supply(i int, t *Task, a *Addition) {
	t.Supplied = a
	if a.Kind != "" {
		t.Kind, _ = c.kind(i, a.Kind)
	}
	if a.Files != "" {
		t.Files = listedFiles(a.Files)
	}
	if a.Depends != "" {
		t.Depends, _ = c.depends(i, a.Depends)
	}
	criteria := a.Criteria
	if a.Verify != "" {
		if c.Gaps(i).Prose {
			criteria = append([]string{oneLine(t.Check.Text)}, criteria...)
		}
		t.Check, _ = c.check(i, a.Verify)
	}
	for _, criterion := range criteria {
		t.DoneWhen = strings.TrimSpace(t.DoneWhen + "\n- " + criterion)
	}
}

// cycleBreakers say, round by round, which tasks lose their supplied order: those
// that name a later task, those on the cycle that is left, and at last all.
var cycleBreakers = []func(c *completer, i int, cycle []int) bool{
	func(c *completer, i int, _ []int) bool {
		keys, _ := c.depends(i, c.accepted[i].Depends)
		return slices.ContainsFunc(keys, func(key string) bool { return c.index[key] > i })
	},
	func(_ *completer, i int, cycle []int) bool { return slices.Contains(cycle, i) },
}

func (c *completer) breakCycle(round int, cycle []int) {
	for i := range c.accepted {
		a := &c.accepted[i]
		if round < len(cycleBreakers) && !cycleBreakers[round](c, i, cycle) {
			continue
		}
		const why = "it would make tasks wait for one another"
		if a.Depends != "" {
			c.refused, a.Depends = append(c.refused, Refusal{a.Task, AddedDepends, why}), ""
		}
		if kind, _ := c.kind(i, a.Kind); round > 0 && kind != Ordinary {
			c.refused, a.Kind = append(c.refused, Refusal{a.Task, AddedKind, why}), ""
		}
	}
}
