package state

import (
	"slices"
	"strings"
	"time"
)

// Pull is what following the spec's pull request has seen and done.
type Pull struct {
	PullFound
	PullView
	Checks  []PullCheck // of Head, in the order of their keys
	Reruns  []ChecksRerun
	Replied []int  // the change requests whose comments have our reply
	Green   string // the last head commit that was green

	HadChecks bool      // some commit of this pull request had checks
	HeadSince time.Time // when Head was first seen
	Changed   time.Time // when there was last any news

	Following *FollowStarted  // nil unless the pull request is being followed
	Found     bool            // since following began
	Rounds    int             // of fixes, since following began
	Merge     *MergeRequested // nil unless one is under way
	LastMerge *MergeRecord
	Delay     *FollowDelayed // over once Until has passed
	End       *FollowEnded
}

// PullStatus says whether a pull request is still open.
type PullStatus string

// The statuses of a pull request.
const (
	PullOpen   PullStatus = "open"
	PullMerged PullStatus = "merged"
	PullClosed PullStatus = "closed"
)

// Mergeability says whether a pull request conflicts with its base.
type Mergeability string

// GitHub works mergeability out in the background, and until then it is neither of these.
const (
	Mergeable   Mergeability = "mergeable"
	Conflicting Mergeability = "conflicting"
)

// PullView is a pull request as GitHub last showed it.
type PullView struct {
	Status      PullStatus   `json:"status"`
	Head        string       `json:"head"`
	Base        string       `json:"base"` // the branch's name
	Draft       bool         `json:"draft,omitzero"`
	Mergeable   Mergeability `json:"mergeable,omitzero"`
	Review      string       `json:"review,omitzero"` // approved, changes_requested or review_required
	OpenThreads int          `json:"open_threads,omitzero"`
}

// Rerun finds what was done about a workflow run of the head commit, or returns nil.
func (p *Pull) Rerun(run int64) *ChecksRerun {
	if i := slices.IndexFunc(p.Reruns, func(r ChecksRerun) bool { return r.Run == run }); i >= 0 {
		return &p.Reruns[i]
	}
	return nil
}

// WasRerun reports whether we had a check of the head commit run again.
func (p *Pull) WasRerun(check PullCheck) bool {
	rerun := p.Rerun(check.Run)
	return rerun != nil && rerun.Skipped == "" && slices.Contains(rerun.Checks, check.Title())
}

// Unfinished reports whether following has yet to reach an end that needs nobody.
func (p *Pull) Unfinished() bool {
	return p.Following != nil || p.End != nil && p.End.Result == FollowWaits
}

func (p *Pull) needs() (needs []Need) {
	if p.End != nil && p.End.Result == FollowWaits {
		for _, why := range p.End.Why {
			needs = append(needs, Need{Kind: NeedPull, Text: why})
		}
	}
	return needs
}

// FollowStarted asks for the pull request to be followed, once the run has nothing else to do.
type FollowStarted struct {
	Open        bool   `json:"open,omitzero"`         // open one if there is none
	UntilMerged bool   `json:"until_merged,omitzero"` // continue after green
	By          string `json:"by,omitzero"`
}

func (e *FollowStarted) apply(s *State, at time.Time) error {
	p := &s.Pull
	// Asking again after a kill must not lift the limit on rounds.
	if p.Following == nil {
		p.Found, p.Rounds, p.Green = false, 0, ""
	}
	p.Following, p.End, p.Changed = e, nil, at
	return nil
}

// FollowResult says why following ended.
type FollowResult string

// The ends of following.
const (
	FollowGreen   FollowResult = "green"
	FollowMerged  FollowResult = "merged"
	FollowClosed  FollowResult = "closed"
	FollowWaits   FollowResult = "waiting" // for a person
	FollowStopped FollowResult = "stopped" // by a person
)

// FollowEnded ends following.
type FollowEnded struct {
	Result FollowResult `json:"result"`
	Why    []string     `json:"why,omitzero"` // each thing that waits for a person
	By     string       `json:"by,omitzero"`
}

func (e *FollowEnded) apply(s *State, _ time.Time) error {
	s.Pull.Following, s.Pull.Merge, s.Pull.End = nil, nil, e
	return nil
}

// FollowDelayed says that GitHub is not asked again for a while.
type FollowDelayed struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}

func (e *FollowDelayed) apply(s *State, _ time.Time) error {
	s.Pull.Delay = e
	return nil
}

// PullFound names the pull request to follow.
type PullFound struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Opened bool   `json:"opened,omitzero"` // by us, just now
}

func (e *PullFound) apply(s *State, at time.Time) error {
	p := &s.Pull
	if p.URL != e.URL {
		*p = Pull{Following: p.Following}
	}
	p.PullFound, p.Found, p.Changed = *e, true, at
	return nil
}

// PullObserved records what is new on the pull request. A new head commit voids
// every result of the one before.
type PullObserved struct {
	PullView
	Checks []PullCheck `json:"checks,omitzero"` // those that are new or changed
	Gone   []string    `json:"gone,omitzero"`   // the keys of checks that are no longer listed
}

func (e *PullObserved) apply(s *State, at time.Time) error {
	p := &s.Pull
	if e.Head != p.Head {
		p.Checks, p.Reruns, p.HeadSince = nil, nil, at
	}
	outdated := map[string]bool{}
	for _, key := range e.Gone {
		outdated[key] = true
	}
	for _, check := range e.Checks {
		outdated[check.Key()] = true
	}
	p.Checks = append(slices.DeleteFunc(slices.Clone(p.Checks), func(c PullCheck) bool { return outdated[c.Key()] }), e.Checks...)
	slices.SortFunc(p.Checks, func(a, b PullCheck) int { return strings.Compare(a.Key(), b.Key()) })
	p.PullView, p.HadChecks, p.Changed = e.PullView, p.HadChecks || len(p.Checks) > 0, at
	return nil
}

// ChecksRerun says that a workflow run has had its one rerun, or why it gets none.
type ChecksRerun struct {
	Head    string   `json:"head"`
	Run     int64    `json:"run"`
	Checks  []string `json:"checks"`   // the titles of its red jobs
	LastJob int64    `json:"last_job"` // a job with a higher id belongs to the rerun
	Skipped string   `json:"skipped,omitzero"`
}

func (e *ChecksRerun) apply(s *State, at time.Time) error {
	if e.Head == s.Pull.Head {
		s.Pull.Reruns, s.Pull.Changed = append(s.Pull.Reruns, *e), at
	}
	return nil
}

// FollowRoundStarted counts one round of fixes: a batch of change requests, or a merge of the base.
type FollowRoundStarted struct{}

func (*FollowRoundStarted) apply(s *State, at time.Time) error {
	s.Pull.Rounds, s.Pull.Changed = s.Pull.Rounds+1, at
	return nil
}

// PullReplied says that the comment behind a change request has our reply.
type PullReplied struct {
	Request int    `json:"request"`
	Refused string `json:"refused,omitzero"` // why GitHub would not take it
}

func (e *PullReplied) apply(s *State, at time.Time) error {
	s.Pull.Replied, s.Pull.Changed = append(s.Pull.Replied, e.Request), at
	return nil
}

// PullPassed says that a head commit's checks pass, with no conflict and no unanswered thread.
type PullPassed struct {
	Head string `json:"head"`
}

func (e *PullPassed) apply(s *State, _ time.Time) error {
	s.Pull.Green = e.Head
	return nil
}
