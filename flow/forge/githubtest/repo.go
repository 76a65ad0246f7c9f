package githubtest

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"flowgate/flow/git/gittest"
)

// Repo is a repository on the stand-in. While flowgate runs, touch its fields only in Server.Do.
type Repo struct {
	*gittest.Repo // the bare repository

	Name      string   // owner/name
	Writers   []string // who may push; at first only Viewer
	NoDrafts  bool     // as for a private repository on the free plan
	Issues    map[int]*Issue
	Pulls     []*Pull
	Workflows []Workflow
	Statuses  map[string]string // context to state: what an outside service says of every commit

	server *Server
	runs   []*run
	shown  []*run // on the first page of the last query for checks
}

// Issue is an issue.
type Issue struct {
	Title, Author, Body string
	Labels              []string
	Comments            []*Comment
}

// Pull is a pull request.
type Pull struct {
	Number       int
	Title, Body  string
	Head         *Repo
	Branch, Base string
	Draft        bool
	State        string // OPEN, MERGED or CLOSED
	Threads      []*Thread
	Reviews      []*Comment
	Comments     []*Comment

	repo   *Repo
	commit string
	tested string // the two commits whose merge was last tried
}

// Thread is a review thread.
type Thread struct {
	ID, Path string
	Line     int
	Resolved bool
	Comments []*Comment
}

// Comment is a comment, or with a State such as CHANGES_REQUESTED, a review.
type Comment struct {
	ID, Author, Body string
	State            string
}

// Repo makes a repository with the branches of a checkout, which gets it as a remote.
func (s *Server) Repo(name string, checkout *gittest.Repo, remote string) *Repo {
	r := &Repo{Repo: gittest.At(s.t, s.t.TempDir()), Name: name, Writers: []string{Viewer}, Issues: map[int]*Issue{}, server: s}
	r.Git("init", "--quiet", "--bare", "--initial-branch=main")
	checkout.Git("config", "url."+r.Dir+".insteadOf", r.URL()+".git")
	checkout.Git("remote", "add", remote, r.URL()+".git")
	checkout.Git("push", "--quiet", "--all", remote)
	s.Do(func() { s.repos[name] = r })
	return r
}

// URL is the repository's page.
func (r *Repo) URL() string { return "http://" + Host + "/" + r.Name }

// Rename gives the repository a new name. The old one still leads to it.
func (r *Repo) Rename(name string) { r.server.Do(func() { r.Name, r.server.repos[name] = name, r }) }

// AddIssue files an issue under a number.
func (r *Repo) AddIssue(number int, issue *Issue) { r.server.Do(func() { r.Issues[number] = issue }) }

// SetWriters says who has write access.
func (r *Repo) SetWriters(logins ...string) { r.server.Do(func() { r.Writers = logins }) }

// Push commits files, as pairs of path and content, to a branch, as a colleague would.
func (r *Repo) Push(branch, message string, files ...string) string {
	clone := gittest.At(r.server.t, r.server.t.TempDir())
	clone.Git("clone", "--quiet", "--branch", branch, r.Dir, ".")
	commit := clone.Commit(message, files...)
	clone.Git("push", "--quiet")
	return commit
}

// NewPull makes the next pull request, for the caller to add to Pulls.
func (r *Repo) NewPull(head *Repo, branch, base string) *Pull {
	return &Pull{Number: 101 + len(r.Pulls), Head: head, Branch: branch, Base: base, State: "OPEN", repo: r}
}

// Comment makes a comment with an id of its own. Call it in Server.Do.
func (r *Repo) Comment(author, body string) *Comment {
	return &Comment{ID: fmt.Sprint("C_", r.server.newID()), Author: author, Body: body}
}

// AddThread starts a review thread on the newest pull request.
func (r *Repo) AddThread(author, path string, line int, body string) (thread *Thread) {
	r.server.Do(func() {
		thread = &Thread{ID: fmt.Sprint("PRRT_", r.server.newID()), Path: path, Line: line, Comments: []*Comment{r.Comment(author, body)}}
		pull := r.Pulls[len(r.Pulls)-1]
		pull.Threads = append(pull.Threads, thread)
	})
	return thread
}

// git is for the server's goroutines, which may not end the test.
func (r *Repo) git(args ...string) (string, bool) {
	out, err := exec.Command("git", append([]string{"-C", r.Dir}, args...)...).Output()
	return strings.TrimSpace(string(out)), err == nil
}

func (r *Repo) tip(branch string) string {
	tip, _ := r.git("rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return tip
}

func (r *Repo) owner() string { return strings.Split(r.Name, "/")[0] }

func (r *Repo) writes(login string) bool { return slices.Contains(r.Writers, login) }

// head is the pull request's commit, which stays as it is once that is closed.
func (p *Pull) head() string {
	if tip := p.Head.tip(p.Branch); p.State == "OPEN" && tip != p.commit {
		p.commit = tip
		p.repo.git("fetch", "--quiet", p.Head.Dir, fmt.Sprintf("+refs/heads/%s:refs/pull/%d/head", p.Branch, p.Number))
	}
	return p.commit
}

func (p *Pull) conflicts() bool {
	_, clean := p.repo.git("merge-tree", "--write-tree", p.repo.tip(p.Base), p.head())
	return !clean
}

// mergeable is unknown at first, since GitHub tries the merge in the background.
func (p *Pull) mergeable() string {
	switch pair := p.head() + p.repo.tip(p.Base); {
	case p.tested != pair || p.State != "OPEN":
		p.tested = pair
		return "UNKNOWN"
	case p.conflicts():
		return "CONFLICTING"
	}
	return "MERGEABLE"
}

func (p *Pull) url() string { return fmt.Sprintf("%s/pull/%d", p.repo.URL(), p.Number) }
