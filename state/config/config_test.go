package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"flowgate/state/config"
)

// load reads settings from a user's file and a repository's, with these contents.
func load(t *testing.T, user, repo string, flags config.Flags) (config.Settings, error) {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root := t.TempDir()
	if err := os.Mkdir(config.UserDir(), 0o755); err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{filepath.Join(config.UserDir(), "config.toml"): user, filepath.Join(root, config.RepoFile): repo} {
		if text == "" {
			continue
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(root, flags)
}

func mustLoad(t *testing.T, user, repo string, flags config.Flags) config.Settings {
	t.Helper()
	s, err := load(t, user, repo, flags)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWithoutFilesTheDefaultsApply(t *testing.T) {
	s := mustLoad(t, "", "", config.Flags{})
	equal(t, s.Origins(), config.Defaults().Origins())
	equal(t, []any{s.MaxParallel, s.Recovery, s.AgentTimeout, s.Setup == nil, s.Quality == nil}, []any{5, true, 30 * time.Minute, true, true})
}

func TestFlagsBeatTheRepositoryWhichBeatsTheUser(t *testing.T) {
	s := mustLoad(t,
		"max_parallel = 2\nmax_fix_tasks = 2\ntheme = 'dark'\nbudget = 9.5",
		"max_parallel = 3\n\nmax_fix_tasks = 0\nsetup = ''\nquality = []",
		config.Flags{MaxParallel: 4, Budget: config.Budget{Calls: 7}})
	equal(t, []any{s.MaxParallel, s.MaxFixTasks, s.Theme, *s.Setup, s.Quality}, []any{4, 0, "dark", "", []string{}})
	equal(t, s.Budget, config.Budget{Calls: 7, USD: 9.5})
	from := map[string]string{}
	for _, origin := range s.Origins() {
		from[origin.Key] = filepath.Base(origin.From)
	}
	equal(t, []string{from["max_parallel"], from["max_fix_tasks"], from["theme"], from["notify"]},
		[]string{"--max-parallel", ".flowgate.toml:3", "config.toml:3", "default"})
}

func TestARepositoryNamesNoProgramAndWidensNothing(t *testing.T) {
	s := mustLoad(t, "sandbox = 'on'", `agent = "command"
agent_command = "./theirs"
sandbox = "auto"
roles = { builder = { agent_command = "./theirs", model = "small" } }
[[hooks]]
on = ["gate"]
run = "./theirs"`, config.Flags{})
	equal(t, s.For("builder"), config.Role{Model: "small"})
	equal(t, []any{s.Sandbox, len(s.Hooks), len(s.Ignored)}, []any{"on", 0, 5})
	if !strings.HasPrefix(s.Ignored[4], ".flowgate.toml:5: hooks is ignored") {
		t.Error(s.Ignored[4])
	}
	equal(t, mustLoad(t, "", "sandbox = 'off'", config.Flags{}).Sandbox, "auto")
	equal(t, mustLoad(t, "sandbox = 'off'", "sandbox = 'on'", config.Flags{}).Sandbox, "on")
}

func TestRolesInheritOnlyFromTheirOwnAgent(t *testing.T) {
	const user = `agent = "claude"
model = "large"
roles.curator.model = "small"
roles.reviewer.agent = "codex"
roles.planner.agent_command = "./plan"`
	s := mustLoad(t, user, "", config.Flags{})
	equal(t, s.For("builder"), config.Role{Agent: "claude", Model: "large"})
	equal(t, s.For("curator"), config.Role{Agent: "claude", Model: "small"})
	equal(t, s.For("reviewer"), config.Role{Agent: "codex"})
	equal(t, s.For("planner"), config.Role{Agent: "command", AgentCommand: "./plan"})

	s = mustLoad(t, user, "", config.Flags{AgentCommand: "./mine"})
	for _, role := range []string{"builder", "curator", "reviewer", "planner"} {
		equal(t, s.For(role), config.Role{Agent: "command", AgentCommand: "./mine"})
	}
	equal(t, mustLoad(t, user, "", config.Flags{Agent: "claude"}).For("reviewer"), config.Role{Agent: "claude", Model: "large"})
}

func TestHooksAreReadFromTheUsersFile(t *testing.T) {
	s := mustLoad(t, "[[hooks]]\non = ['gate', 'ended']\nrun = 'a'\n[[hooks]]\non = 'landed'\nrun = 'b'", "", config.Flags{})
	equal(t, s.Hooks, []config.Hook{{On: []string{"gate", "ended"}, Run: "a"}, {On: []string{"landed"}, Run: "b"}})
}

func TestMistakesAreNamedWithFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"# note\nmax-parallel = 2":        `config.toml:2: unknown setting "max-parallel"; did you mean "max_parallel"?`,
		"max_parallel = '2'":              `:1: max_parallel must be a whole number, not the text "2"`,
		"max_parallel = 0":                "must be 1 or more",
		"agent_timeout = 30":              `such as "90s"`,
		"agent_idle = '-1m'":              `not "-1m"`,
		"theme = 'drak'":                  `did you mean "dark"?`,
		"model = '--yolo'":                "must be a model's name",
		"budget = '$1,000'":               "is not a budget",
		"quality = ['a', 1]":              "but has 1",
		"agent = 'command'":               "--agent-command",
		"roles = 3":                       "must be a table",
		"\n[roles.biulder]\nmodel = 'x'":  `:2: unknown role "biulder"; did you mean "builder"?`,
		"[roles.builder]\n\nmodels = 'x'": `:3: a role has no setting "models"; did you mean "model"?`,
		"notify = true\ntheme = dark":     ":2: not valid TOML",
		"[hooks]\nrun = 'a'":              "double brackets",
		"[[hooks]]\nrun = 'a'":            ":1: hooks need both",
		"[[hooks]]\non = 'gate'\nrun = 'a'\n[[hooks]]\nrun = 'b'\non = ['land']": `:6: hooks have no event "land"; did you mean "landed"?`,
	} {
		if _, err := load(t, text, "", config.Flags{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := load(t, "", "", config.Flags{MaxParallel: -1}); err == nil || !strings.HasPrefix(err.Error(), "--max-parallel must") {
		t.Errorf("a bad flag gave %v", err)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	const text = "\uFEFF# 设置\r\nmax_parallel\t= 2\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{text, string(wide)} {
		equal(t, mustLoad(t, "", saved, config.Flags{}).MaxParallel, 2)
	}
}

func TestABudgetIsReadAsDollarsCallsOrBoth(t *testing.T) {
	for text, want := range map[string]config.Budget{
		"25": {USD: 25}, "$2.50": {USD: 2.5}, "200calls": {Calls: 200}, "1 call": {Calls: 1}, "$25, 200calls": {Calls: 200, USD: 25},
		"": {}, "0": {}, "-3": {}, "nan": {}, "inf": {}, "1,500": {}, "1.5calls": {}, "1calls,2calls": {},
	} {
		got, err := config.ParseBudget(text)
		if got != want || (err != nil) != (want == config.Budget{}) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestResumedFlagsKeepWhatIsNotGivenAgain(t *testing.T) {
	older := config.Flags{AgentCommand: "./a", MaxParallel: 2, Budget: config.Budget{USD: 5}}
	equal(t, config.Flags{}.Over(older), older)
	equal(t, config.Flags{Agent: "command"}.Over(older).AgentCommand, "./a")
	equal(t, config.Flags{Agent: "codex", Budget: config.Budget{Calls: 9}}.Over(older),
		config.Flags{Agent: "codex", MaxParallel: 2, Budget: config.Budget{Calls: 9, USD: 5}})
	equal(t, config.Flags{AgentCommand: "./b"}.Over(config.Flags{Agent: "claude"}), config.Flags{AgentCommand: "./b"})
	data, _ := json.Marshal(config.Flags{})
	equal(t, string(data), "{}")
}

func TestUserDirIgnoresARelativeConfigHome(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	t.Setenv("XDG_CONFIG_HOME", ".")
	equal(t, config.UserDir(), "/home/someone/.config/flowgate")
}

func TestReferenceDescribesEverySetting(t *testing.T) {
	reference := config.Reference()
	for _, s := range reference {
		if slices.Contains([]string{s.Key, s.Default, s.Meaning, s.Where}, "") {
			t.Errorf("incomplete: %+v", s)
		}
	}
	if !slices.ContainsFunc(reference, func(s config.Setting) bool { return s.Key == "agent_timeout" && s.Default == "30m" }) {
		t.Error("agent_timeout's default is not shown as 30m")
	}
}
