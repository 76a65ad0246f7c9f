package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
)

const commentFields = `id url body isMinimized viewerDidAuthor author { login }`

// GitHub says who may push only on a review, and says it to everyone. The REST
// endpoint for permissions refuses a contributor who works from a fork.
const threadComments = `comments(first: 100, after: $replies) {
	pageInfo { hasNextPage endCursor }
	nodes { ` + commentFields + ` state diffHunk pullRequestReview { authorCanPushToRepository } }
}`

const statusQuery = `query Status($owner: String!, $name: String!, $number: Int!, $threads: String, $reviews: String, $comments: String, $replies: String) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) {
		id state isDraft mergeable reviewDecision headRefOid baseRefName baseRef { target { oid } }
		reviewThreads(first: 100, after: $threads) {
			pageInfo { hasNextPage endCursor }
			nodes { id isResolved path line ` + threadComments + ` }
		}
		reviews(first: 100, after: $reviews) {
			pageInfo { hasNextPage endCursor }
			nodes { ` + commentFields + ` state authorCanPushToRepository }
		}
		comments(first: 100, after: $comments) {
			pageInfo { hasNextPage endCursor }
			nodes { ` + commentFields + ` }
		}
	} }
}`

const repliesQuery = `query Replies($id: ID!, $replies: String) {
	node(id: $id) { ... on PullRequestReviewThread { ` + threadComments + ` } }
}`

// Status is a pull request as it stands, except for its checks.
type Status struct {
	ID             string
	State          string // OPEN, MERGED or CLOSED
	IsDraft        bool
	Mergeable      string // MERGEABLE, CONFLICTING, or UNKNOWN while GitHub works it out
	ReviewDecision string
	Head           string `json:"headRefOid"`
	Base           string `json:"baseRefName"`
	BaseTip        string `json:"-"`

	Threads  []Thread  `json:"-"`
	Reviews  []Comment `json:"-"`
	Comments []Comment `json:"-"` // of the conversation, outside any thread
}

// Thread is a discussion of some lines.
type Thread struct {
	ID         string
	IsResolved bool
	Path       string
	Line       int       // 0 if the lines have changed since, or it is about the whole file
	Comments   []Comment `json:"-"`
}

// Comment is a comment of any kind, or a review's summary.
type Comment struct {
	ID, URL, Body string
	Author        struct{ Login string } // empty for a deleted account
	IsMinimized   bool
	ByViewer      bool   `json:"viewerDidAuthor"`
	State         string // PENDING before its review is submitted; for a review, also its verdict
	DiffHunk      string

	pushAccess
	Review pushAccess `json:"pullRequestReview"`
}

type pushAccess struct{ AuthorCanPushToRepository bool }

// ByWriter reports whether the author is known to have write access.
func (c Comment) ByWriter() bool {
	return c.AuthorCanPushToRepository || c.Review.AuthorCanPushToRepository
}

type threadPage struct {
	Thread
	Page page[Comment] `json:"comments"`
}

// Status reads a pull request, with every page of its threads, reviews and comments.
func (r Repo) Status(ctx context.Context, number int) (Status, error) {
	in := struct {
		Owner    string `json:"owner"`
		Name     string `json:"name"`
		Number   int    `json:"number"`
		Threads  string `json:"threads,omitzero"`
		Reviews  string `json:"reviews,omitzero"`
		Comments string `json:"comments,omitzero"`
	}{Owner: r.Owner, Name: r.Name, Number: number}
	var status Status
	var threads []threadPage
	var reviews, comments []Comment
	for more := true; more; {
		var out struct {
			Repository struct {
				PullRequest struct {
					Status
					BaseRef       struct{ Target struct{ OID string } }
					ReviewThreads page[threadPage]
					ReviewPage    page[Comment] `json:"reviews"`
					CommentPage   page[Comment] `json:"comments"`
				}
			}
		}
		if err := r.graphQL(ctx, statusQuery, in, &out); err != nil {
			return Status{}, err
		}
		pull := out.Repository.PullRequest
		status, status.BaseTip = pull.Status, pull.BaseRef.Target.OID
		more = pull.ReviewThreads.collect(&threads, &in.Threads)
		more = pull.ReviewPage.collect(&reviews, &in.Reviews) || more
		more = pull.CommentPage.collect(&comments, &in.Comments) || more
	}
	if status.Head == "" {
		return Status{}, &Error{Message: fmt.Sprintf("its answer lacks pull request %d", number), Temporary: true}
	}
	status.Reviews, status.Comments = reviews, comments
	for _, first := range threads {
		thread, err := r.wholeThread(ctx, first)
		if err != nil {
			return Status{}, err
		}
		status.Threads = append(status.Threads, thread)
	}
	return status, nil
}

func (r Repo) wholeThread(ctx context.Context, first threadPage) (Thread, error) {
	in := struct {
		ID      string `json:"id"`
		Replies string `json:"replies"`
	}{ID: first.ID}
	thread := first.Thread
	for next := first.Page; next.collect(&thread.Comments, &in.Replies); {
		var out struct{ Node threadPage }
		if err := r.graphQL(ctx, repliesQuery, in, &out); err != nil {
			return thread, err
		}
		next = out.Node.Page
	}
	return thread, nil
}

const replyMutation = `mutation Reply($id: ID!, $body: String!) {
	addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $id, body: $body}) { comment { id } }
}`

// Reply adds a comment to a thread, or with no thread, to the pull request's conversation.
func (r Repo) Reply(ctx context.Context, number int, thread, body string) error {
	in := struct {
		ID   string `json:"id,omitzero"`
		Body string `json:"body"`
	}{thread, body}
	if thread == "" {
		return r.rest(ctx, http.MethodPost, r.path("/issues/%d/comments", number), in, nil)
	}
	return r.graphQL(ctx, replyMutation, in, &struct{}{})
}

// Login is the author's name, or what GitHub shows for a deleted account.
func (c Comment) Login() string { return cmp.Or(strings.TrimSpace(c.Author.Login), "ghost") }
