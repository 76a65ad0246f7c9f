package github

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"flowgate/spec/doc"
	"flowgate/state"
)

const suiteFields = `status conclusion workflowRun { databaseId event url workflow { name } }`

const checksQuery = `query Checks($owner: String!, $name: String!, $commit: GitObjectID!, $checks: String, $suites: String) {
	repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit {
		statusCheckRollup { contexts(first: 100, after: $checks) {
			pageInfo { hasNextPage endCursor }
			nodes {
				... on CheckRun { databaseId name status conclusion detailsUrl title summary text checkSuite { ` + suiteFields + ` } }
				... on StatusContext { context state targetUrl description }
			}
		} }
		checkSuites(first: 100, after: $suites) { pageInfo { hasNextPage endCursor } nodes { ` + suiteFields + ` } }
	} } }
}`

// Check is one check of a commit, with what it says of itself.
type Check struct {
	state.PullCheck
	Output string
}

type suite struct {
	Status, Conclusion string
	WorkflowRun        struct {
		DatabaseID int64
		Event, URL string
		Workflow   struct{ Name string }
	}
}

// checkNode is a check run, or a commit status as older services send them.
type checkNode struct {
	DatabaseID                                                 int64
	Name, Status, Conclusion, DetailsURL, Title, Summary, Text string
	CheckSuite                                                 suite
	Context, State, TargetURL, Description                     string
}

// Checks reads the latest result of each of a commit's checks.
func (r Repo) Checks(ctx context.Context, commit string) ([]Check, error) {
	in := struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Commit string `json:"commit"`
		Checks string `json:"checks,omitzero"`
		Suites string `json:"suites,omitzero"`
	}{Owner: r.Owner, Name: r.Name, Commit: commit}
	var nodes []checkNode
	var suites []suite
	for more := true; more; {
		var out struct {
			Repository struct {
				Object struct {
					StatusCheckRollup struct{ Contexts page[checkNode] }
					CheckSuites       page[suite]
				}
			}
		}
		if err := r.graphQL(ctx, checksQuery, in, &out); err != nil {
			return nil, err
		}
		more = out.Repository.Object.StatusCheckRollup.Contexts.collect(&nodes, &in.Checks)
		more = out.Repository.Object.CheckSuites.collect(&suites, &in.Suites) || more
	}
	return latest(nodes, suites), nil
}

// latest drops the results that a later attempt or run has replaced. A workflow run
// counts as a check of its own where its jobs don't show its state: it has yet to
// start some, waits for approval, or could not start.
func latest(nodes []checkNode, suites []suite) []Check {
	slices.SortStableFunc(nodes, func(a, b checkNode) int { return cmp.Compare(b.DatabaseID, a.DatabaseID) })
	slices.SortStableFunc(suites, func(a, b suite) int { return cmp.Compare(b.WorkflowRun.DatabaseID, a.WorkflowRun.DatabaseID) })
	var checks []Check
	seen := map[string]bool{}
	shown := map[int64][]state.CheckState{} // by workflow run
	for _, n := range nodes {
		check := n.CheckSuite.check()
		check.Job, check.Name, check.URL = n.DatabaseID, cmp.Or(n.Name, n.Context), cmp.Or(n.DetailsURL, n.TargetURL)
		check.State = stateOf(cmp.Or(n.State, n.Conclusion))
		if !seen[check.Key()] {
			seen[check.Key()], shown[check.Run] = true, append(shown[check.Run], check.State)
			checks = append(checks, Check{check, strings.TrimSpace(strings.Join([]string{n.Title, n.Summary, n.Text, n.Description}, "\n"))})
		}
	}
	for _, s := range suites {
		// Every installed app gets a suite, which stays queued forever if the app ignores it.
		run := s.check()
		if run.Run == 0 || seen[run.Key()] {
			continue
		}
		seen[run.Key()] = true
		if jobs := shown[run.Run]; run.State == state.CheckPending && !slices.Contains(jobs, run.State) || run.State != state.CheckPassed && len(jobs) == 0 {
			checks = append(checks, Check{run, "The workflow ended with " + s.Conclusion + " before any job ran."})
		}
	}
	slices.SortFunc(checks, func(a, b Check) int { return cmp.Compare(a.Key(), b.Key()) })
	return checks
}

func (s suite) check() state.PullCheck {
	run := s.WorkflowRun
	return state.PullCheck{Workflow: run.Workflow.Name, Event: run.Event, Run: run.DatabaseID, URL: run.URL, State: stateOf(s.Conclusion)}
}

// stateOf reads a conclusion, which is empty until the check is complete.
func stateOf(conclusion string) state.CheckState {
	switch conclusion {
	case "", "PENDING", "EXPECTED":
		return state.CheckPending
	case "SUCCESS":
		return state.CheckPassed
	case "SKIPPED", "NEUTRAL":
		return state.CheckSkipped
	case "CANCELLED", "STALE":
		return state.CheckCancelled
	case "ACTION_REQUIRED":
		return state.CheckNeedsApproval
	}
	return state.CheckFailed
}

// Run is a run of an Actions workflow.
type Run struct {
	Status  string
	Attempt int `json:"run_attempt"`
}

// Run reads a workflow run.
func (r Repo) Run(ctx context.Context, id int64) (run Run, err error) {
	err = r.rest(ctx, http.MethodGet, r.path("/actions/runs/%d", id), nil, &run)
	return run, err
}

// Rerun starts the failed jobs of a finished workflow run again.
func (r Repo) Rerun(ctx context.Context, id int64) error {
	return r.rest(ctx, http.MethodPost, r.path("/actions/runs/%d/rerun-failed-jobs", id), nil, nil)
}

// logNoise matches the time that begins each line of a log, and carriage returns.
var logNoise = doc.Pattern(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\r$`)

// Log returns a job's log as plain text, up to its last error. What follows that is the runner's cleaning up.
func (r Repo) Log(ctx context.Context, job int64) (string, error) {
	answer, err := r.request(ctx, http.MethodGet, r.path("/actions/jobs/%d/logs", job), nil)
	if err != nil {
		return "", err
	}
	log := string(answer.body)
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at] + line
	}
	return strings.TrimSpace(logNoise().ReplaceAllString(doc.StripEscapes(log), "")), nil
}
