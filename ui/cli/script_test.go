package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"flowgate/ui/hush"
)

// TestMain puts this binary on PATH as flowgate.
func TestMain(m *testing.M) {
	hush.Restore()
	testscript.Main(m, map[string]func(){"flowgate": func() { os.Exit(Run(os.Args[1:])) }})
}

// Each script begins in $WORK/repo: a repository on main with PLAN.md committed,
// whose user has testdata/agent.sh as their agent.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			vars, err := setUpWorkDir(env.WorkDir)
			env.Vars, env.Cd = append(env.Vars, vars...), filepath.Join(env.WorkDir, "repo")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": isJSON},
	})
}

// setUpWorkDir makes a user's home and repository in work, and returns their environment.
func setUpWorkDir(work string) (env []string, err error) {
	env = []string{
		"WORK=" + work, "HOME=" + filepath.Join(work, "home"), "PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(work), "GORACE=atexit_sleep_ms=0",
	}
	sh := exec.Command("sh", "-ec", `
		cp testdata/agent.sh testdata/plan.md "$WORK"
		mkdir -p "$HOME/.config/flowgate" "$WORK/repo"
		echo "agent_command = \"sh '$WORK/agent.sh'\"" >"$HOME/.config/flowgate/config.toml"
		printf '[user]\nname = Tester\nemail = tester@example.com\n' >"$HOME/.gitconfig"
		cd "$WORK/repo"
		cp ../plan.md PLAN.md
		git init -q -b main
		git add PLAN.md
		git commit -qm Begin`)
	sh.Env = env
	if out, err := sh.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return env, nil
}

// exits CODE ARGS... runs flowgate and requires that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("flowgate", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json requires that the last stdout is JSON objects and nothing else.
func isJSON(ts *testscript.TestScript, _ bool, _ []string) {
	objects := json.NewDecoder(strings.NewReader(ts.ReadFile("stdout")))
	for n := 0; ; n++ {
		var object map[string]json.RawMessage
		err := objects.Decode(&object)
		if n > 0 && errors.Is(err, io.EOF) {
			return
		}
		ts.Check(err)
	}
}
