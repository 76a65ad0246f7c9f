package control

import (
	"time"

	"flowgate/interview"
	"flowgate/state"
	"flowgate/state/config"
)

// Place says where a spec's commits go.
type Place string

// The places.
const (
	NewBranch   Place = "branch"   // feat/<name>, in this checkout
	NewWorktree Place = "worktree" // feat/<name>, in a checkout of its own
	ThisBranch  Place = "stay"     // never the default branch
)

// Size is how many documents a job has.
type Size string

// The sizes. With neither, the interview's last question offers both.
const (
	Small Size = "small" // only the plan
	Full  Size = "full"  // research, requirements, design and the plan
)

// Options are what both a start and a resume can choose.
type Options struct {
	Flags        config.Flags
	InPlace      bool
	Push         bool
	NoCommitSpec bool
}

// Start asks for a new spec. Only Goal is needed.
type Start struct {
	Options
	Goal      string
	Issue     string // a GitHub issue's number or URL, in place of Goal
	Name      string
	Intent    interview.Intent
	Place     Place
	Size      Size
	TasksSize string // "fine" or "coarse"
	Quick     bool
	Triage    bool   // split the goal into an epic instead
	Epic      string // the epic that lists a spec called Name, whose goal it then takes
	Demo      bool
}

// RepoStatus is what a person should know of the repository before they start a spec.
type RepoStatus struct {
	Branch string   // checked out now; empty when HEAD is detached
	Places []Place  // those that are possible, the default first
	Unseen []string // uncommitted changes, which agents won't see
}

// Listing is one row of home, and of status.
type Listing struct {
	Name     string      `json:"name"`
	Goal     string      `json:"goal"`
	Phase    state.Phase `json:"phase"`
	Branch   string      `json:"branch,omitzero"`
	Epic     string      `json:"epic,omitzero"`
	Done     int         `json:"done"`
	Total    int         `json:"total"`
	Running  bool        `json:"running"`
	Waiting  string      `json:"waiting,omitzero"` // what it needs a person for
	Finished bool        `json:"finished"`
	Current  bool        `json:"current,omitzero"`
	Updated  time.Time   `json:"updated,omitzero"`
}

// Epic is an epic's row, with its specs in order. Its own journal, which holds
// its gate, goes by Listing.Name.
type Epic struct {
	Listing
	Title string     `json:"title"`
	Specs []EpicSpec `json:"specs"`
}

// EpicSpec is one part of an epic.
type EpicSpec struct {
	Name    string   `json:"name"`
	Goal    string   `json:"goal"`
	Status  string   `json:"status"` // done, started, ready or blocked
	Depends []string `json:"depends,omitzero"`
	Waits   string   `json:"waits_for,omitzero"` // why it is blocked
}

// Overview is all the specs and epics of a repository, the latest first.
type Overview struct {
	Specs []Listing `json:"specs"`
	Epics []Epic    `json:"epics"`
}
