package uitest

import (
	"context"
	"sync"

	"flowgate/flow/control"
)

// Repository is a scripted home.Project.
type Repository struct {
	Refusal error // of every start

	mu      sync.Mutex
	Listed  control.Overview
	started []control.Start
}

// Busy is a repository with specs in every state, and an epic.
func Busy() *Repository {
	return &Repository{Listed: control.Overview{
		Specs: []control.Listing{
			{Name: "oauth-login", Goal: "Add Google and Microsoft sign-in", Phase: "design", Branch: "feat/oauth-login", Running: true, Waiting: "design.md is at its gate"},
			{Name: "修复登录错误", Goal: Awkward, Phase: "run", Done: 7, Total: 14, Running: true},
			{Name: "rate-limits", Goal: "Limit requests by API key", Phase: "requirements"},
			{Name: "plans", Goal: "Define the plans", Phase: "run", Epic: "billing", Done: 9, Total: 9, Finished: true},
		},
		Epics: []control.Epic{{
			Listing: control.Listing{Name: "_epics/billing", Goal: "Subscriptions and invoices", Phase: "epic", Done: 1, Total: 3}, Title: "billing",
			Specs: []control.EpicSpec{
				{Name: "plans", Goal: "Define the plans", Status: "done"},
				{Name: "checkout", Goal: "Take a card payment", Status: "ready", Depends: []string{"plans"}},
				{Name: "invoices", Goal: "Send monthly invoices", Status: "blocked", Depends: []string{"checkout"}, Waits: "checkout"},
			},
		}},
	}}
}

// Overview returns Listed.
func (r *Repository) Overview(context.Context) (control.Overview, error) { return r.Listed, nil }

// RepoStatus is a feature branch with two uncommitted changes.
func (*Repository) RepoStatus(context.Context) (control.RepoStatus, error) {
	places := []control.Place{control.NewBranch, control.NewWorktree, control.ThisBranch}
	return control.RepoStatus{Branch: "feat/old", Places: places, Unseen: []string{"auth/users.go", "说明.md"}}, nil
}

// Start records a start, and names the spec as Started does.
func (r *Repository) Start(_ context.Context, start control.Start) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.started = append(r.started, start)
	return "oauth-login", r.Refusal
}

// Starts returns the starts so far.
func (r *Repository) Starts() []control.Start {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.started
}
