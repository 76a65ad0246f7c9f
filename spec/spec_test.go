package spec_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"flowgate/spec"
	"flowgate/spec/doc"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := doc.Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestGitSeesOnlyWhatIsCommitted(t *testing.T) {
	root := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	git("init")
	write(t, root+"/.git/info/exclude", strings.Join(spec.Excludes(), "\n"))
	for _, path := range []string{
		spec.Path(root, "a", spec.Tasks), spec.Path(root, "a", spec.StateFile), spec.Path(root, "a", spec.ProgressFile),
		spec.Path(root, "a", spec.Cards+"/T-1.md"), spec.IndexDir(root) + "/a", spec.ExperienceDir(root) + "/index.md",
		spec.EpicsDir(root) + "/cards/epic.md", spec.Path(root, "models", "user_spec.rb"),
	} {
		write(t, path, "text")
	}
	if spec.SetCurrent(root, "a") != nil || spec.SetCurrentEpic(root, "cards") != nil {
		t.Fatal("can't set the active spec and epic")
	}
	want := "specs/.experience/index.md\nspecs/_epics/cards/epic.md\nspecs/a/tasks.md\nspecs/models/user_spec.rb\n"
	if got := git("ls-files", "--others", "--exclude-standard"); got != want {
		t.Errorf("git sees:\n%s", got)
	}
	if names, err := spec.Names(root); !slices.Equal(names, []string{"a"}) {
		t.Errorf("specs are %q, %v", names, err)
	}
}

func TestTheActiveSpecIsAlwaysAName(t *testing.T) {
	root := t.TempDir()
	if spec.Current(root) != "" || spec.SetCurrent(root, "../a") == nil {
		t.Error("no spec should be active")
	}
	if err := spec.SetCurrentEpic(root, "big"); err != nil || spec.CurrentEpic(root) != "big" {
		t.Errorf("the epic is %q, %v", spec.CurrentEpic(root), err)
	}
	for text, want := range map[string]string{"\uFEFF登录\r\n": "登录", "./specs/a\n": "a", "../..": "", "\n": ""} {
		if err := os.WriteFile(root+"/specs/.current-spec", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := spec.Current(root); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
