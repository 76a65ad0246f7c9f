package flowtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Needs skips a test unless real programs are installed. It keeps package managers off the network.
func Needs(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
	}
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_update_notifier", "false")
}

// ShareGoCache lets a test's own Go commands use the real build cache, so that they
// don't compile the standard library again. Call it before the test is isolated.
func ShareGoCache(t testing.TB) {
	t.Helper()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
}

// HomeOutsideTmp moves an isolated test's HOME out of the temporary folders, where confined commands may always write.
func HomeOutsideTmp(t testing.TB) {
	t.Helper()
	home, err := os.MkdirTemp("/var/tmp", "flowgate-home-") //nolint:usetesting // t.TempDir is under TMPDIR
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(home) })
		err = os.CopyFS(filepath.Join(home, "home"), os.DirFS(os.Getenv("HOME")))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Join(home, "home"))
}
