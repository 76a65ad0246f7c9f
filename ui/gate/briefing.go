package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flowgate/flow/analyze"
	"flowgate/flow/specfiles"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// briefing is the tasks gate's first page: what approving the plan agrees to.
type briefing struct {
	*state.Briefing
	c          *kit.Context
	items      []item
	sections   []int // the items that are headings
	firstAdded int   // the item at which the additions begin
	revision   int   // of the plan
	pager      kit.Pager
	began      map[*state.CommandTried]time.Time // when each try was first drawn
}

// item is a line of the briefing. It is drawn only while it is in view.
type item struct {
	heading  bool
	mark     theme.Mark
	label    string
	words    string
	command  string    // one that can be tried
	added    plan.Line // what was added to the plan, if the item shows that
	forecast *analyze.Timeline
	task     string // where enter goes
}

func newBriefing(c *kit.Context, from *state.Briefing) *briefing {
	s, spec := c.State, c.State.Spec
	b := &briefing{Briefing: from, c: c, began: map[*state.CommandTried]time.Time{}}
	b.summary(spec, !specfiles.PlanInForce(s) && s.Accepted != "")
	b.commands() // before the timeline, so that a small window shows what will run
	b.timeline()
	b.additions()
	b.section("Weak checks", mapped(b.Weak, func(n state.TaskNote) item {
		return item{mark: theme.Warning, label: n.Task, words: n.Text, task: n.Task}
	}))
	b.coverage()
	b.section("Criteria that the planner added", mapped(slices.Sorted(maps.Keys(b.Criteria)), func(task string) item {
		return item{label: task, words: strings.Join(b.Criteria[task], "\n"), task: task}
	}))
	b.section("Files that the agent can't write", mapped(b.Protected, func(n state.TaskNote) item {
		return item{mark: theme.Warning, label: n.Task, words: n.Text, task: n.Task}
	}))
	b.section("Tasks in a submodule", mapped(b.InSubmodule, func(n state.TaskNote) item {
		return item{mark: theme.Warning, label: n.Task, words: narrate.InSubmodule(n), task: n.Task}
	}))
	b.section("For you to do", mapped(b.Human, func(task string) item {
		return item{mark: theme.NeedsPerson, label: task, words: "no agent gets this task, and those that need it wait for you", task: task}
	}))
	b.section("Skipped", mapped(b.Skipped, func(n state.TaskNote) item {
		return item{mark: theme.Skipped, label: n.Task, words: "skipped by " + n.Text + "; S restores it", task: n.Task}
	}))
	b.section("Left for you to deliver", mapped(b.Delivery, func(task string) item {
		return item{mark: theme.Skipped, label: task, words: "no agent runs this task", task: task}
	}))
	b.section("Uncommitted changes that agents won't see", mapped(spec.Unseen, func(path string) item {
		return item{mark: theme.Warning, words: path}
	}))
	return b
}

func mapped[T any](values []T, to func(T) item) []item {
	items := make([]item, len(values))
	for i, value := range values {
		items[i] = to(value)
	}
	return items
}

func (b *briefing) section(title string, items []item) {
	if len(items) > 0 {
		b.sections = append(b.sections, len(b.items))
		b.items = append(append(b.items, item{heading: true, words: title}), items...)
	}
}

// summary counts each kind of warning at the top, since a long plan pushes their sections far down.
func (b *briefing) summary(spec state.Spec, changed bool) {
	items := []item{
		{label: "Work", words: text.Plural(b.Open, "task") + " to build, in about " + text.Plural(b.Calls, "agent call") + " if nothing fails"},
		{label: "Budget", words: "the run pauses at " + narrate.Limits(b.Briefing)},
		{label: "Agent", words: b.Agent},
		{label: "Sandbox", words: cmp.Or(b.Sandbox, "none")},
	}
	if !spec.InPlace {
		items = slices.Insert(items, 1, item{label: "Where", words: "in lanes, which are private clones; only proven work lands"})
	}
	if b.Subproject != "" {
		items = append(items, item{label: "Folder", words: narrate.Subproject(b.Briefing)})
	}
	if changed {
		items = slices.Insert(items, 0, item{mark: theme.Warning, words: "The plan has changed since the run began: d shows how. No new task starts until you approve it. What has landed stays."})
	}
	warn := func(n int, noun, about string) {
		if n > 0 {
			items = append(items, item{mark: theme.Warning, words: text.Plural(n, noun) + " " + about})
		}
	}
	if gaps := len(b.criteria(false)); gaps > 0 {
		items = append(items, item{mark: theme.Warning, words: fmt.Sprintf("Criteria that no task covers: %d of %d", gaps, len(b.Coverage))})
	}
	if added := narrate.Added(b.Briefing); added != "" {
		items = append(items, item{label: "Added", words: added})
	}
	warn(len(b.Weak), "weak check", "that an evaluator must judge")
	warn(len(b.InSubmodule), "task", "in a submodule, where no edit can be committed")
	warn(len(b.Human), "task", "for you to do during the run")
	warn(len(b.Skipped), "task", "skipped")
	warn(len(b.Delivery), "task", "left for you to deliver")
	warn(len(spec.Unseen), "uncommitted change", "that agents won't see: "+text.FirstFew(spec.Unseen, 3))
	b.section("The run", items)
}

// commands lists each once, however many tasks use it.
func (b *briefing) commands() {
	items := []item{{mark: theme.Warning, words: "They run code that agents wrote. Press t to try one."}}
	users, place := map[string][]string{}, map[string]int{}
	add := func(user, command, task string) {
		if _, listed := place[command]; !listed && command != "" {
			place[command], items = len(items), append(items, item{command: command, task: task})
		}
		users[command] = append(users[command], user)
	}
	add("set-up", b.Setup, "")
	add("build", b.Build, "")
	for _, command := range b.Quality {
		add("quality", command, "")
	}
	add("reproduction", b.Reproduce, "")
	for _, check := range b.Checks {
		add(check.Task, check.Text, check.Task)
	}
	for command, i := range place {
		items[i].words = text.FirstFew(users[command], 2)
	}
	if len(place) == 0 {
		items[0] = item{words: "The plan gives none."}
	}
	b.section(fmt.Sprintf("Commands that will run (%d)", len(place)), items)
}

func (b *briefing) criteria(covered bool) []state.Coverage {
	return slices.DeleteFunc(slices.Clone(b.Coverage), func(c state.Coverage) bool { return len(c.Tasks) > 0 != covered })
}

func (b *briefing) coverage() {
	gaps := mapped(b.criteria(false), func(c state.Coverage) item {
		return item{mark: theme.Warning, label: c.ID, words: c.Text + " → no task"}
	})
	covered := mapped(b.criteria(true), func(c state.Coverage) item {
		return item{mark: theme.Done, label: c.ID, words: c.Text + " → " + text.FirstFew(c.Tasks, 6), task: c.Tasks[0]}
	})
	b.section(fmt.Sprintf("Criteria covered (%d of %d)", len(covered), len(b.Coverage)), append(gaps, covered...))
}

func (b *briefing) selected() item { return b.items[min(b.pager.Cursor, len(b.items)-1)] }

// commandList lists the commands, so that two briefings can be compared by what they would run.
func (b *briefing) commandList() []string {
	var commands []string
	for _, it := range b.items {
		if it.command != "" {
			commands = append(commands, it.command)
		}
	}
	return commands
}
