package flow_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/spec"
	"flowgate/state"
)

func TestATornJournalAndHalfAStateFileAreRecoveredFrom(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`builder() { [ $FLOWGATE_TASK,$N != 1.2,1 ] || hold builder; build; }`,
		"PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2"))
	p.Adopt("PLAN.md")
	c := p.Spawn(flowtest.Child{})
	p.Held("builder")
	c.Kill()
	// A power cut took the middle of the landing's event, and the end of the last one.
	dir, stateFile := p.Flow.Journal(p.Name), filepath.Join(p.State().Spec.Dir, spec.StateFile)
	text, err := os.ReadFile(dir.Path())
	if err == nil {
		copy(text[strings.Index(string(text), `"card_landed"`):], make([]byte, 100))
		err = os.WriteFile(dir.Path(), append(text[:len(text)-9], make([]byte, 4096)...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	p.Write(stateFile, `{"mine": 1, "phase": "exe`, ".PLAN.md5577006791947779410", "half a write")

	p.Run("PLAN.md")

	wantWhole(t, p)
	flowtest.Equal(t, "builders of the task that had landed", len(p.Prompts("builder", "1.1")), 1)
	var file state.File
	if err := json.Unmarshal([]byte(p.Read(stateFile)), &file); err != nil || !file.Completed {
		t.Errorf("the state file is %+v: %v", file, err)
	}
	kept, _ := os.ReadFile(dir.File("damaged" + spec.StateFile))
	flowtest.Mentions(t, string(kept), `"mine": 1`)
}

func TestAJournalThatCannotGrowStopsTheRunWithNothingLost(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", wideRun(3))
	p.Adopt("PLAN.md")
	for limit := uint64(5000); limit < 14000; limit += 2000 {
		said, err := p.Spawn(flowtest.Child{FileLimit: limit}).Wait()
		if err == nil {
			t.Fatalf("the run fitted in %d bytes", limit)
		}
		flowtest.Mentions(t, said, "file too large", "make room, then `flowgate run`")
		flowtest.Equal(t, "said once", strings.Count(said, "make room"), 1)
	}
	p.Run("PLAN.md")
	wantWhole(t, p)
}

func TestAFullDiskStopsTheRunWithNothingLost(t *testing.T) {
	const inside = "FLOWTEST_SMALL_DISK"
	if os.Getenv(inside) == "" {
		const mount = `mount -t tmpfs -o size=18m small "$TMPDIR" && exec "$@"`
		onSmallDisk := func(args ...string) ([]byte, error) {
			cmd := exec.CommandContext(t.Context(), "unshare", append([]string{"-rm", "sh", "-c", mount, "sh"}, args...)...)
			small := t.TempDir()
			cmd.Env = append(os.Environ(), inside+"=1", "TMPDIR="+small, "GOTMPDIR="+small)
			return cmd.CombinedOutput()
		}
		if said, err := onSmallDisk("true"); err != nil {
			t.Skipf("this user may not mount a file system of its own: %v %s", err, said)
		}
		if said, err := onSmallDisk(os.Args[0], "-test.run=^"+t.Name()+"$"); err != nil {
			t.Errorf("%v\n%s", err, said)
		}
		return
	}
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2"))
	p.Adopt("PLAN.md")
	ballast := filepath.Join(p.Scratch, "ballast")
	// Each run has a page more to spare than the last, so the disk fills at every step up to the landing.
	var last string
	for spare := int64(0); !strings.Contains(last, "MiB free") && spare < 100; spare++ {
		fill(t, ballast, spare*4096)
		c, err := p.Flow.Coordinate(t.Context(), p.Name, flow.Mode{Yes: true, Resume: true})
		if err == nil {
			_, err = c.Run(t.Context())
		}
		os.Remove(ballast)
		if last = fmt.Sprint(p.State().Needs()); err == nil && p.State().Pause == nil {
			t.Fatalf("with %d pages to spare the run did not stop at a fault: %s", spare, last)
		}
		flowtest.Equal(t, fmt.Sprintf("the checkout's changes with %d pages to spare", spare), p.Git("status", "--short", "--", ":!PLAN.md"), "")
	}
	flowtest.Mentions(t, last, "make room")
	flowtest.Equal(t, "retries", p.Run("PLAN.md").Card("1.1").Retries, 0)
	wantWhole(t, p)
}

// fill writes a file that leaves only so many bytes free on its disk.
func fill(t *testing.T, path string, spare int64) {
	t.Helper()
	var disk syscall.Statfs_t
	err := syscall.Statfs(filepath.Dir(path), &disk)
	if err == nil {
		err = os.WriteFile(path, make([]byte, int64(disk.Bavail)*4096-spare), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}
