package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

var (
	agents = []string{"claude", "codex", "gemini", "opencode", "acp", commandAgent}
	roles  = []string{
		"interviewer", "explorer", "researcher", "product-manager", "architect",
		"planner", "triager", "builder", "evaluator", "reviewer", "curator",
	}
	events = []string{"gate", "question", "landed", "blocked", "reviewed", "paused", "ended"}
)

// scope says which files may set a setting.
type scope string

const (
	anyFile  scope = "either file"
	userOnly scope = "your own file"
	onlyOn   scope = "your own file; a repository may only turn it on"
)

// setting is a row of the one table behind validation, origins and the docs.
type setting struct {
	key     string // roles.* stands for any role
	unset   string // what happens without a value, where Defaults has none
	where   scope
	meaning string
	bind    func(*Settings) field  // a top-level setting
	ofRole  func(role *Role) field // or a role's
}

var table = []setting{
	{key: "agent", unset: "the first one installed", where: userOnly,
		meaning: "The agent program: " + list(agents) + ".",
		bind:    func(s *Settings) field { return choice(&s.Agent, agents...) }},
	{key: "agent_command", unset: "none", where: userOnly,
		meaning: "The program and its arguments. Without `agent`, it selects the command agent.",
		bind:    func(s *Settings) field { return text(&s.AgentCommand) }},
	{key: "model", unset: "the agent's own", where: anyFile,
		meaning: "The model to ask the agent for.",
		bind:    func(s *Settings) field { return model(&s.Model) }},
	{key: "escalate_model", unset: "the builder's model", where: anyFile,
		meaning: "The model that takes over from a task's second fix on, in a new conversation.",
		bind:    func(s *Settings) field { return model(&s.EscalateModel) }},
	{key: "sandbox", where: onlyOn,
		meaning: "Whether builders, checks, set-up and commit hooks are confined to their lane: auto (where it works), on (an agent command too) or off.",
		bind:    func(s *Settings) field { return choice(&s.Sandbox, "auto", "on", "off") }},
	{key: "sandbox_writable", unset: "none", where: userOnly,
		meaning: "More folders that they may write in, each an absolute path or one that starts with `~/`.",
		bind:    func(s *Settings) field { return folders(&s.SandboxWritable) }},
	{key: "roles.*.agent", unset: "as `agent`", where: userOnly,
		meaning: "The agent for one role: " + list(roles) + ".",
		ofRole:  func(r *Role) field { return choice(&r.Agent, agents...) }},
	{key: "roles.*.agent_command", unset: "as `agent_command`", where: userOnly,
		meaning: "The program and its arguments for one role.",
		ofRole:  func(r *Role) field { return text(&r.AgentCommand) }},
	{key: "roles.*.model", unset: "as `model`", where: anyFile,
		meaning: "The model for one role.",
		ofRole:  func(r *Role) field { return model(&r.Model) }},
	{key: "max_parallel", where: anyFile,
		meaning: "How many tasks are built at once.",
		bind:    func(s *Settings) field { return count(&s.MaxParallel, 1) }},
	{key: "order", where: anyFile,
		meaning: "How tasks are ordered: auto (by what each needs, side by side) or written (one at a time, as the plan lists them).",
		bind:    func(s *Settings) field { return choice(&s.Order, "auto", "written") }},
	{key: "max_fix_tasks", where: anyFile,
		meaning: "How many fix tasks a task gets before the planner splits it.",
		bind:    func(s *Settings) field { return count(&s.MaxFixTasks, 0) }},
	{key: "recovery", where: anyFile,
		meaning: "Whether a failure gets fix tasks and a split. With false it is only retried.",
		bind:    func(s *Settings) field { return toggle(&s.Recovery) }},
	{key: "evaluate", where: anyFile,
		meaning: "Which cards go to the evaluator: auto (those that their check doesn't prove) or always.",
		bind:    func(s *Settings) field { return choice(&s.Evaluate, "auto", "always") }},
	{key: "agent_timeout", where: anyFile,
		meaning: "The longest that one agent call may take.",
		bind:    func(s *Settings) field { return duration(&s.AgentTimeout) }},
	{key: "agent_idle", where: anyFile,
		meaning: "The longest that an agent may stay silent.",
		bind:    func(s *Settings) field { return duration(&s.AgentIdle) }},
	{key: "check_timeout", where: anyFile,
		meaning: "The longest that one check may take.",
		bind:    func(s *Settings) field { return duration(&s.CheckTimeout) }},
	{key: "budget", unset: "from the plan's size", where: anyFile,
		meaning: "What a run may spend before it pauses: `\"$25\"`, `\"200calls\"` or `\"$25,200calls\"`.",
		bind:    func(s *Settings) field { return budget(&s.Budget) }},
	{key: "setup", unset: "found for the project", where: anyFile,
		meaning: "The command that installs dependencies in a lane; `\"\"` for none.",
		bind:    func(s *Settings) field { return optional(&s.Setup) }},
	{key: "build", unset: "found for the project", where: anyFile,
		meaning: "The command that makes the ignored files that checks need, such as compiled packages; `\"\"` for none.",
		bind:    func(s *Settings) field { return optional(&s.Build) }},
	{key: "quality", unset: "found for the project", where: anyFile,
		meaning: "The project's quality commands, run before the work, at each review and in the final proof; `[]` for none.",
		bind:    func(s *Settings) field { return texts(&s.Quality) }},
	{key: "follow_interval", where: userOnly,
		meaning: "How often `flowgate follow` asks GitHub while things happen. It slows to 20 times this when nothing does.",
		bind:    func(s *Settings) field { return duration(&s.FollowInterval) }},
	{key: "theme", where: anyFile,
		meaning: "The colours: auto, light or dark.",
		bind:    func(s *Settings) field { return choice(&s.Theme, "auto", "light", "dark") }},
	{key: "notify", where: anyFile,
		meaning: "Whether the terminal tells you when a run needs you or ends.",
		bind:    func(s *Settings) field { return toggle(&s.Notify) }},
	{key: "hooks", unset: "none", where: userOnly,
		meaning: "`[[hooks]]` tables, each with a shell command in `run` and its events in `on`: " + list(events) + ".",
		bind:    func(s *Settings) field { return hooks(&s.Hooks) }},
}

func lookUp(key string) (setting, bool) {
	i := slices.IndexFunc(table, func(row setting) bool { return row.key == key })
	if i < 0 {
		return setting{}, false
	}
	return table[i], true
}

// Setting documents one key.
type Setting struct {
	Key     string
	Default string
	Meaning string // Markdown
	Where   string // which files may set it
}

// Reference documents every setting, in the manual's order.
func Reference() []Setting {
	defaults := Defaults()
	docs := make([]Setting, len(table))
	for i, row := range table {
		docs[i] = Setting{strings.Replace(row.key, "*", "<role>", 1), row.unset, row.meaning, string(row.where)}
		if row.unset == "" {
			docs[i].Default = row.bind(&defaults).shown
		}
	}
	return docs
}

// Origin is a setting's value and where it came from.
type Origin struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	From  string `json:"from"` // "default", a flag, or "file:line"
}

// Origins lists every top-level setting, and what is set for single roles.
func (s Settings) Origins() []Origin {
	var origins []Origin
	add := func(key, value string) {
		origins = append(origins, Origin{key, value, cmp.Or(s.from[key], "default")})
	}
	for _, row := range table {
		if row.bind != nil {
			add(row.key, cmp.Or(row.bind(&s).shown, row.unset))
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
			role := s.Roles[name]
			if value := row.ofRole(&role).shown; value != "" {
				add(strings.Replace(row.key, "*", name, 1), value)
			}
		}
	}
	return origins
}
