// Package plan reads, lints and edits task plans, in flowgate's own format and
// in those of CurdX Flow, smart-ralph, spec-kit, Kiro, OpenSpec, ralphex,
// superpowers, GSD, Conductor and Ralph.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flowgate/spec/doc"
)

// The dialects. flowgate's own plans and smart-ralph's are CurdX, and a plain
// checklist reads as OpenSpec. A superpowers plan reads as Ralphex.
const (
	CurdX     = "curdx"
	SpecKit   = "spec-kit"
	Kiro      = "kiro"
	OpenSpec  = "openspec"
	Ralphex   = "ralphex"
	GSD       = "gsd"
	Conductor = "conductor"
	Ralph     = "ralph"
	// Document is a text in no known format. It has no tasks, but a planner can write a plan from it.
	Document = "document"
)

const maxTasks = 10_000

var errTooManyTasks = errors.New("the plan is over the limit of 10,000 tasks; split it into smaller plans")

// Kind says how a task is run.
type Kind string

// The kinds of task.
const (
	Ordinary Kind = ""
	Verify   Kind = "verify"   // a checkpoint
	Red      Kind = "red"      // writes a failing test
	Green    Kind = "green"    // makes it pass
	Yellow   Kind = "yellow"   // tidies up after it
	Fix      Kind = "fix"      // fixes another task
	Reality  Kind = "reality"  // shows that the reported bug is gone
	Delivery Kind = "delivery" // pushes, opens a pull request or watches CI
	Human    Kind = "human"    // a person does it; no agent gets it
)

// Plan is a parsed plan. It is not changed after Parse.
type Plan struct {
	Dialect  string        `json:"dialect"`
	Tasks    []Task        `json:"tasks"`
	Phases   []string      `json:"phases"`
	Problems []doc.Problem `json:"problems"`
	Goal     string        `json:"-"` // what a GSD or Ralph plan says that it is for

	raw    []byte
	lines  []doc.Line
	items  []*item // where each task is written
	groups []*item // Kiro's groups and Conductor's phases, inner before outer
	index  map[string]int

	shared  Check  // the commands that the plan gives all its tasks
	written []Task // the tasks before their order was worked out
}

// Task is one unit of work. It is ready when its Depends are settled, and so is
// every task listed before From. Its JSON is stored in journals.
type Task struct {
	Key    string `json:"key"`         // unique, and stable when other tasks are ticked or added
	ID     string `json:"id,omitzero"` // as written; it may be missing or repeated
	Title  string `json:"title"`
	Kind   Kind   `json:"kind,omitzero"`
	Ticked bool   `json:"ticked,omitzero"`
	Line   int    `json:"line,omitzero"`
	Phase  int    `json:"phase,omitzero"` // an index into Plan.Phases
	Block  string `json:"block"`          // its source text

	Do       string   `json:"-"` // not stored, since Block has it
	DoneWhen string   `json:"done_when,omitzero"`
	Subject  string   `json:"subject,omitzero"` // of its commit
	NoCommit bool     `json:"no_commit,omitzero"`
	Files    []string `json:"files,omitzero"`
	Cites    []string `json:"cites,omitzero"`  // requirement ids
	Design   []string `json:"design,omitzero"` // design sections
	Parallel bool     `json:"parallel,omitzero"`
	FixOf    string   `json:"fix_of,omitzero"`
	Check    Check    `json:"check,omitzero"`

	Supplied *Addition `json:"supplied,omitzero"` // which of these fields the plan itself lacks

	Depends []string `json:"depends,omitzero"` // keys; empty but not nil for "none"
	From    string   `json:"from,omitzero"`
	Group   string   `json:"group"`           // key of the first of the tasks that share its lane
	Hold    bool     `json:"hold,omitzero"`   // it lands with the last task of its group
	Serves  bool     `json:"serves,omitzero"` // its group shares a running server
}

// Checkpoint reports whether the task is only checked, with no builder.
func (t *Task) Checkpoint() bool { return t.Kind == Verify || t.Kind == Reality }

// CommitSubject is the first line of the task's commit.
func (t *Task) CommitSubject() string { return cmp.Or(t.Subject, t.Title, "Task "+t.Key) }

// Parse reads a plan in any dialect. It fails only on a plan over the limits;
// whatever else is wrong is in Problems.
func Parse(raw []byte) (*Plan, error) {
	if len(raw) > doc.MaxSize {
		return nil, fmt.Errorf("the plan is %w", doc.ErrTooLarge)
	}
	text := doc.Text(raw)
	lines, unclosed := doc.Lines(text)
	p := &Plan{raw: slices.Clone(raw), lines: lines, Phases: []string{}, Problems: []doc.Problem{}}
	markdown := !p.findStories(text) && !p.findElements(text)
	if markdown {
		p.findTasks()
	}
	if len(p.items) > maxTasks {
		return nil, errTooManyTasks
	}
	p.readTasks()
	checklist := 0
	if markdown {
		p.lintFence(unclosed)
		parts := p.parts()
		if checklist = p.checklistLine(parts); checklist > 0 {
			p.Tasks, p.items, p.groups, p.Problems = []Task{}, nil, nil, []doc.Problem{}
		} else if len(p.items) > 0 {
			p.warnOfUnreadSteps(parts)
			p.warnOfUnreadLists(parts)
			p.warnOfCriteria(parts)
		}
		p.assignPhases()
	} else if len(p.items) > 0 {
		p.Phases = []string{"Tasks"}
	}
	p.assignKeys()
	p.dropAccidentalDepends()
	p.order()
	p.group()
	p.lint(checklist)
	return p, nil
}

// ParseBlocks reads bare task blocks, such as those that split one task. They
// may depend on tasks that are not among them, so Depends is left as written
// and no order is worked out.
func ParseBlocks(text string) []Task {
	lines, _ := doc.Lines(doc.Text([]byte(text)))
	if blocks := readBlocks(lines); len(blocks) > 0 {
		return blocks
	}
	return readBlocks(insideFences(lines))
}

// insideFences reads the content of code blocks as Markdown, since an agent may wrap its whole answer in one.
func insideFences(lines []doc.Line) []doc.Line {
	lines, _ = doc.Lines(doc.Join(slices.DeleteFunc(lines, func(l doc.Line) bool { return l.Kind != doc.Code })))
	return lines
}

func readBlocks(lines []doc.Line) []Task {
	p := &Plan{lines: lines}
	p.findTasks()
	p.readTasks()
	p.assignKeys()
	return p.Tasks
}

func (p *Plan) readTasks() {
	p.Tasks = make([]Task, len(p.items))
	p.shared = p.validationCommands()
	for i, it := range p.items {
		p.Tasks[i] = p.readTask(it, p.shared)
	}
}

func (p *Plan) assignKeys() {
	p.index = make(map[string]int, len(p.Tasks))
	seen := map[string]int{}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		base := t.ID
		if base == "" {
			base = "task-" + doc.Hash(t.Title)[:6]
		}
		t.Key = base
		for _, taken := p.index[t.Key]; taken; _, taken = p.index[t.Key] {
			seen[base]++
			t.Key = base + "_" + strconv.Itoa(seen[base]+1)
		}
		p.index[t.Key] = i
	}
}

var phaseTitle = doc.Pattern(`(?i)^[^\pL\d]*(?:phase|stage|milestone|阶段|第.{1,3}阶段|フェーズ)`)

// assignPhases makes a phase of each heading with tasks under it, at the level
// where the plan names its phases, and of each checkbox that holds Conductor's tasks.
func (p *Plan) assignPhases() {
	depth := 2
	for _, line := range p.lines {
		if level, title := line.Heading(); level > 1 && phaseTitle().MatchString(title) {
			depth = level
			break
		}
	}
	name, fresh, from := "Tasks", true, 0
	for i, it := range p.items {
		for _, line := range p.lines[min(from, it.start):it.start] {
			if level, title := line.Heading(); level > 0 && level <= depth {
				name, fresh = title, true
			}
		}
		if p.Dialect == Conductor && it.parent != nil && (i == 0 || it.parent != p.items[i-1].parent) {
			name, fresh = commitNote().ReplaceAllString(strings.ReplaceAll(it.parent.head, "**", ""), ""), true
		}
		if fresh {
			p.Phases = append(p.Phases, name)
		}
		p.Tasks[i].Phase, fresh, from = len(p.Phases)-1, false, it.ownEnd
	}
}
