package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// Details is what GitHub says of a repository.
type Details struct {
	Repo          Repo   `json:"-"` // under its present name, which a remote's URL may be older than
	DefaultBranch string `json:"default_branch"`
	CloneURL      string `json:"clone_url"`
}

// Details looks the repository up.
func (r Repo) Details(ctx context.Context) (Details, error) {
	var found struct {
		Details
		Name  string
		Owner struct{ Login string }
	}
	err := r.rest(ctx, http.MethodGet, r.path(""), nil, &found)
	found.Repo = Repo{r.Host, found.Owner.Login, found.Name}
	return found.Details, err
}

// HasBranch reports whether the repository has a branch of that name.
func (r Repo) HasBranch(ctx context.Context, name string) (bool, error) {
	err := r.rest(ctx, http.MethodGet, r.path("/git/ref/heads/%s", strings.ReplaceAll(url.QueryEscape(name), "%2F", "/")), nil, nil)
	if HasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Pull names a pull request.
type Pull struct {
	Number int
	URL    string `json:"html_url"`
	Head   struct {
		SHA  string
		Repo struct{ Name string }
	}
}

// FindPull returns the newest pull request from a branch of head, which is r or a
// fork of it, or nil. With open, it looks only at those that are open.
func (r Repo) FindPull(ctx context.Context, head Repo, branch string, open bool) (*Pull, error) {
	query := url.Values{"head": {head.Owner + ":" + branch}, "state": {"all"}, "per_page": {"100"}}
	if open {
		query.Set("state", "open")
	}
	var pulls []Pull
	err := r.rest(ctx, http.MethodGet, r.path("/pulls?%s", query.Encode()), nil, &pulls)
	for _, pull := range pulls {
		// An organization can own both a repository and a fork of it.
		if strings.EqualFold(pull.Head.Repo.Name, head.Name) {
			return &pull, err
		}
	}
	return nil, err
}

// NewPull describes a pull request to open.
type NewPull struct {
	Head         Repo
	Branch, Base string
	Title, Body  string
	Draft        bool
}

// OpenPull opens a pull request.
func (r Repo) OpenPull(ctx context.Context, p NewPull) (*Pull, error) {
	in := struct {
		Title    string `json:"title"`
		Body     string `json:"body"`
		Head     string `json:"head"`
		HeadRepo string `json:"head_repo,omitzero"`
		Base     string `json:"base"`
		Draft    bool   `json:"draft"`
	}{Title: p.Title, Body: p.Body, Head: p.Head.Owner + ":" + p.Branch, Base: p.Base, Draft: p.Draft}
	if !p.Head.Is(r) && strings.EqualFold(p.Head.Owner, r.Owner) {
		in.HeadRepo = p.Head.String()
	}
	var opened Pull
	err := r.rest(ctx, http.MethodPost, r.path("/pulls"), in, &opened)
	// Private repositories on some plans have no drafts.
	if p.Draft && HasStatus(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "Draft pull requests are not supported") {
		p.Draft, p.Title = false, "Draft: "+p.Title
		return r.OpenPull(ctx, p)
	}
	return &opened, err
}
