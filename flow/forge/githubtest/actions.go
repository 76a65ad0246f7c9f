package githubtest

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Workflow is a workflow of GitHub Actions, which runs on every commit that is asked about.
type Workflow struct {
	Name string
	Jobs []Job
	// NeedsApproval is as for a first contribution from a fork: the run has no jobs.
	NeedsApproval bool
}

// Job is a shell script that runs in the commit's files, with $ATTEMPT and $EVENT set.
type Job struct{ Name, Script string }

type run struct {
	Workflow
	id            int64
	commit, event string
	attempt       int
	jobs          []*job // of every attempt
}

type job struct {
	Job
	id         int64
	conclusion string // empty while it runs
	log        string
}

// advance moves a commit's CI on by one step: its runs start, or one job of each ends.
func (r *Repo) advance(commit string) (runs []*run) {
	for _, run := range r.runs {
		if run.commit != commit {
			continue
		}
		if i := slices.IndexFunc(run.jobs, func(j *job) bool { return j.conclusion == "" }); i >= 0 {
			r.execute(run, run.jobs[i])
		}
		runs = append(runs, run)
	}
	if runs != nil {
		return runs
	}
	event := "push"
	if i := slices.IndexFunc(r.Pulls, func(p *Pull) bool { return p.commit == commit }); i >= 0 {
		if event = "pull_request"; r.Pulls[i].conflicts() {
			return nil // there is no merge commit for a workflow to run on
		}
	}
	for _, workflow := range r.Workflows {
		started := &run{Workflow: workflow, id: r.server.newID(), commit: commit, event: event, attempt: 1}
		for _, j := range workflow.Jobs {
			started.jobs = append(started.jobs, &job{Job: j, id: r.server.newID()})
		}
		if r.runs = append(r.runs, started); event == "push" {
			for _, j := range started.jobs {
				r.execute(started, j)
			}
			runs = append(runs, started)
		}
	}
	// As on GitHub, a commit that was just pushed has no checks for a moment. The base's ended long ago.
	return runs
}

func (r *Repo) execute(run *run, j *job) {
	cmd := exec.Command("sh", "-ec", `git -C "$0" archive "$1" | tar -x; exec sh -ec "$2"`, r.Dir, run.commit, j.Script)
	cmd.Dir, cmd.Env = r.server.t.TempDir(), append(os.Environ(), fmt.Sprint("ATTEMPT=", run.attempt), "EVENT="+run.event)
	out, err := cmd.CombinedOutput()
	lines := "##[group]Run " + j.Name + "\n\x1b[36;1msh -e {0}\x1b[0m\n##[endgroup]\n" + string(out)
	if j.conclusion = "SUCCESS"; err != nil {
		j.conclusion, lines = "FAILURE", lines+"##[error]Process completed with exit code 1.\n"
	}
	j.log = "\ufeff"
	for line := range strings.Lines(lines + "Post job cleanup.\nCleaning up orphan processes\n") {
		j.log += "2030-01-02T03:04:05.1234567Z " + line
	}
}

// latest returns each job's last attempt.
func (r *run) latest() (jobs []*job) {
	for i, j := range r.jobs {
		if !slices.ContainsFunc(r.jobs[i+1:], func(later *job) bool { return later.Name == j.Name }) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// conclusion is empty while the run continues.
func (r *run) conclusion() string {
	if r.NeedsApproval {
		return "ACTION_REQUIRED"
	}
	for _, worst := range []string{"", "FAILURE"} {
		if slices.ContainsFunc(r.latest(), func(j *job) bool { return j.conclusion == worst }) {
			return worst
		}
	}
	return "SUCCESS"
}

// progress gives the status and the conclusion of a check run or a suite.
func progress(conclusion string) object {
	if conclusion == "" {
		return object{"status": "IN_PROGRESS", "conclusion": nil}
	}
	return object{"status": "COMPLETED", "conclusion": conclusion}
}
