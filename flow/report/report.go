// Package report traces each acceptance criterion to the tasks, commits and
// recorded results that are relevant to it. A report may be published, so it holds no
// command's output.
package report

import (
	"slices"
	"time"

	"flowgate/flow/demo"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Report is the record of a spec's results so far.
type Report struct {
	Spec        string         `json:"spec"`
	Goal        string         `json:"goal"`
	Branch      string         `json:"branch"`
	Demo        bool           `json:"demo,omitzero"`
	Disclaimer  string         `json:"-"`
	Outcome     state.Outcome  `json:"outcome"`
	Progress    state.Progress `json:"progress"`
	Seconds     float64        `json:"seconds"`
	Spent       state.Spend    `json:"spent"`
	Criteria    []Coverage     `json:"criteria"`
	Tasks       []Task         `json:"tasks"`
	Before      *Check         `json:"reproduction_before,omitzero"`
	After       *Check         `json:"reproduction_after,omitzero"`
	Approvals   []Approval     `json:"approvals"`
	Reviews     []Review       `json:"reviews"`
	Unsettled   []string       `json:"unsettled"` // reviews that ended without a pass
	Caveats     []Caveat       `json:"caveats"`
	FinalProof  *Proof         `json:"final_proof,omitzero"`
	Unreviewed  []string       `json:"unreviewed"` // landed tasks that no review has looked at
	Assumptions []Assumption   `json:"assumptions"`
}

// Coverage is an acceptance criterion or an NFR, and the tasks that cite it.
type Coverage struct {
	doc.Criterion
	Tasks   []string      `json:"tasks"`
	SignOff *doc.Judgment `json:"sign_off"` // nil if no sign-off judged it
}

// Task is a task and its recorded result.
type Task struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Fate     Fate           `json:"fate"`
	Commit   string         `json:"commit,omitzero"`
	Before   *Check         `json:"check_before,omitzero"`
	After    *Check         `json:"check_after,omitzero"`
	Verdicts []doc.Judgment `json:"verdicts,omitzero"`
	Unjudged []string       `json:"unjudged,omitzero"` // the criteria of a proven task that have no verdict
	Fixes    int            `json:"fixes,omitzero"`
	Failure  string         `json:"failure,omitzero"` // the last, of a task that has not landed
}

// Check is a run of a command, without its output.
type Check struct {
	Command  string `json:"command"`
	Exit     int    `json:"exit"`
	TimedOut bool   `json:"timed_out,omitzero"`
}

// Approval says who approved a document's present text. By is empty if nobody has.
type Approval struct {
	Document string    `json:"document"`
	By       string    `json:"by,omitzero"`
	At       time.Time `json:"at,omitzero"`
	Hash     string    `json:"hash,omitzero"`
}

// Review is a review with its findings.
type Review struct {
	ID       int                `json:"id"`
	Title    string             `json:"title"`
	Status   state.ReviewStatus `json:"status"`
	Standing string             `json:"standing"`
	Findings []Finding          `json:"findings,omitzero"`
}

// Assumption is a question that was answered with its recommendation, unasked.
type Assumption struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Build reports on s. Its lists are never nil, so that JSON shows them as empty.
func Build(s *state.State) Report {
	r := Report{
		Spec: s.Spec.Name, Goal: s.Spec.Goal, Branch: s.Spec.Branch, Demo: s.Spec.Demo, Disclaimer: demo.GuideFor(s.Spec).Disclaimer,
		Outcome: s.Outcome(), Progress: s.Progress(), Seconds: s.Worked.Seconds(), Spent: s.Spent,
		Criteria: criteria(s), Before: check(s.Before), After: check(s.After),
		Tasks: []Task{}, Approvals: []Approval{}, Reviews: []Review{}, Assumptions: []Assumption{},
		Caveats: Caveats(s), FinalProof: FinalProof(s),
		Unsettled: append([]string{}, s.NotPassed()...), Unreviewed: append([]string{}, s.Unreviewed...),
	}
	for _, c := range s.Cards {
		r.Tasks = append(r.Tasks, task(c))
	}
	for _, d := range s.Documents {
		approval := Approval{Document: d.Path}
		if d.Status == state.DocumentIsApproved && !s.Stale(d) {
			approval = Approval{d.Path, d.Approval.By, d.Approval.At, d.Approval.Hash}
		}
		r.Approvals = append(r.Approvals, approval)
	}
	for _, review := range s.Reviews {
		r.Reviews = append(r.Reviews, Review{review.ID, review.Title, review.Status, ReviewStatus(review), Findings(s, review)})
	}
	for _, q := range s.Questions {
		if q.Reply != nil && q.Reply.Assumed {
			r.Assumptions = append(r.Assumptions, Assumption{q.Text, q.Reply.Text})
		}
	}
	return r
}

func task(c *state.Card) Task {
	t := Task{
		ID: c.Key, Title: c.Title, Fate: FateOf(c), Commit: c.Commit,
		Before: check(c.Before), After: check(c.After), Verdicts: c.Verdicts, Fixes: len(c.Fixes),
	}
	for _, criterion := range c.Criteria {
		if t.Fate.Proven() && !slices.ContainsFunc(c.Verdicts, func(j doc.Judgment) bool { return j.ID == criterion.ID }) {
			t.Unjudged = append(t.Unjudged, criterion.ID)
		}
	}
	if c.Status != state.Done && c.Failure != nil {
		t.Failure = c.Failure.Summary
	}
	return t
}

func check(r *state.CheckResult) *Check {
	if r == nil {
		return nil
	}
	return &Check{r.Command, r.Exit, r.TimedOut}
}

// criteria pairs each criterion with its tasks, and with the latest sign-off's verdict.
// An earlier sign-off looked at other code, so it counts for nothing.
func criteria(s *state.State) []Coverage {
	var listed []doc.Criterion
	if tasks := s.Document(state.PhaseTasks); tasks != nil && tasks.Briefing != nil {
		for _, covered := range tasks.Briefing.Coverage {
			listed = append(listed, covered.Criterion)
		}
	}
	verdicts := map[string]*doc.Judgment{}
	if signOff := lastSignOff(s); signOff != nil {
		if signOff.Acceptance != nil {
			listed = signOff.Acceptance // a verdict must stand beside the text that was judged
		}
		for _, round := range signOff.Rounds {
			for _, verdict := range round.Verdicts {
				verdicts[doc.CriterionKey(verdict.ID)] = &verdict
			}
		}
	}
	all, covering := []Coverage{}, tasksByCriterion(s, listed)
	for _, criterion := range listed {
		c := Coverage{criterion, []string{}, verdicts[doc.CriterionKey(criterion.ID)]}
		for _, key := range covering[criterion.ID] {
			c.Tasks = append(c.Tasks, key)
			if card := s.Card(key); card != nil {
				c.Tasks = append(c.Tasks, card.Subs...)
			}
		}
		all = append(all, c)
	}
	return all
}

// tasksByCriterion lists the tasks that cite each criterion: the plan's, and then those of change requests.
func tasksByCriterion(s *state.State, criteria []doc.Criterion) map[string][]string {
	tasks := map[string][]string{}
	if document := s.Document(state.PhaseTasks); document != nil && document.Briefing != nil {
		for _, covered := range document.Briefing.Coverage {
			tasks[covered.ID] = slices.Clone(covered.Tasks)
		}
	}
	var changes []plan.Task
	for _, card := range s.Cards {
		if card.Origin != nil && card.Origin.Change {
			changes = append(changes, card.Task)
		}
	}
	for i, keys := range plan.Covering(changes, criteria) {
		id := criteria[i].ID
		tasks[id] = append(tasks[id], slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(tasks[id], key) })...)
	}
	return tasks
}

func lastSignOff(s *state.State) *state.Review {
	for _, review := range slices.Backward(s.Reviews) {
		if review.SignOff {
			return review
		}
	}
	return nil
}
