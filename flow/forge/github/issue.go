package github

import (
	"context"
	"net/http"
	"slices"
)

// Issue is an issue with its comments.
type Issue struct {
	Post
	Number   int
	Title    string
	URL      string `json:"html_url"`
	Labels   []struct{ Name string }
	Pull     *struct{} `json:"pull_request"` // GitHub counts a pull request as an issue too
	Comments []Post    `json:"-"`
}

// Post is an issue's own text, or one comment on it.
type Post struct {
	Body        string
	User        struct{ Login string }
	Association string `json:"author_association"`
}

// ByMember reports whether the author is one of the repository's own people.
func (p Post) ByMember() bool {
	return slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, p.Association)
}

// Issue reads an issue.
func (r Repo) Issue(ctx context.Context, number int) (issue Issue, err error) {
	if err = r.rest(ctx, http.MethodGet, r.path("/issues/%d", number), nil, &issue); err != nil || issue.Pull != nil {
		return issue, err
	}
	issue.Comments, err = list[Post](ctx, r, r.path("/issues/%d/comments", number))
	return issue, err
}
