package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) addRoutes() {
	for pattern, handle := range map[string]func(*Repo, http.ResponseWriter, *http.Request){
		"GET ":                                      (*Repo).getRepo,
		"GET /git/ref/heads/{branch...}":            (*Repo).getRef,
		"GET /issues/{id}":                          (*Repo).getIssue,
		"GET /issues/{id}/comments":                 (*Repo).listComments,
		"POST /issues/{id}/comments":                (*Repo).addComment,
		"GET /pulls":                                (*Repo).listPulls,
		"POST /pulls":                               (*Repo).openPull,
		"GET /actions/runs/{id}":                    (*Repo).getRun,
		"POST /actions/runs/{id}/rerun-failed-jobs": (*Repo).rerun,
		"GET /actions/jobs/{id}/logs":               (*Repo).getLog,
	} {
		s.routes.HandleFunc(strings.Replace(pattern, " ", " /repos/{owner}/{name}", 1), func(w http.ResponseWriter, r *http.Request) {
			name := r.PathValue("owner") + "/" + r.PathValue("name")
			switch repo := s.repos[name]; {
			case repo == nil:
				notFound(w)
			case repo.Name != name:
				http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), name, repo.Name, 1), http.StatusMovedPermanently)
			default:
				handle(repo, w, r)
			}
		})
	}
	s.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.t.Errorf("the stand-in has no %s %s", r.Method, r.URL)
		notFound(w)
	})
}

func notFound(w http.ResponseWriter) { refuse(w, http.StatusNotFound, "Not Found") }

func id(r *http.Request) int {
	n, _ := strconv.Atoi(r.PathValue("id")) // nothing has the id 0
	return n
}

func (r *Repo) json() object {
	return object{
		"name": strings.Split(r.Name, "/")[1], "full_name": r.Name, "owner": object{"login": r.owner()},
		"default_branch": "main", "clone_url": r.URL() + ".git",
	}
}

func (r *Repo) getRepo(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, r.json()) }

func (r *Repo) getRef(w http.ResponseWriter, req *http.Request) {
	if tip := r.tip(req.PathValue("branch")); tip != "" {
		send(w, http.StatusOK, object{"ref": "refs/heads/" + req.PathValue("branch"), "object": object{"type": "commit", "sha": tip}})
		return
	}
	notFound(w)
}

func (r *Repo) post(author, body string) object {
	post := object{"body": nil, "user": object{"login": author}, "author_association": "NONE"}
	if body != "" {
		post["body"] = body
	}
	if r.writes(author) {
		post["author_association"] = "COLLABORATOR"
	}
	return post
}

func (r *Repo) pull(number int) *Pull {
	if i := slices.IndexFunc(r.Pulls, func(p *Pull) bool { return p.Number == number }); i >= 0 {
		return r.Pulls[i]
	}
	return nil
}

func (r *Repo) getIssue(w http.ResponseWriter, req *http.Request) {
	issue := r.Issues[id(req)]
	if pull := r.pull(id(req)); pull != nil {
		send(w, http.StatusOK, object{"number": pull.Number, "title": pull.Title, "pull_request": object{"html_url": pull.url()}})
		return
	} else if issue == nil {
		notFound(w)
		return
	}
	reply, labels := r.post(issue.Author, issue.Body), []object{}
	for _, label := range issue.Labels {
		labels = append(labels, object{"name": label})
	}
	reply["number"], reply["title"], reply["labels"], reply["html_url"] = id(req), issue.Title, labels, fmt.Sprint(r.URL(), "/issues/", id(req))
	send(w, http.StatusOK, reply)
}

func (r *Repo) listComments(w http.ResponseWriter, req *http.Request) {
	all := []object{}
	for _, comment := range r.Issues[id(req)].Comments {
		all = append(all, r.post(comment.Author, comment.Body))
	}
	r.server.sendPage(w, req, all)
}

// sendPage sends one page, and names the next in the Link header.
func (s *Server) sendPage(w http.ResponseWriter, req *http.Request, all []object) {
	next, query := *req.URL, req.URL.Query()
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	if size = min(size, s.pageSize); page*size < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		next.RawQuery = query.Encode()
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, &next))
	}
	send(w, http.StatusOK, all[min((page-1)*size, len(all)):min(page*size, len(all))])
}

func (r *Repo) addComment(w http.ResponseWriter, req *http.Request) {
	var in struct{ Body string }
	pull := r.pull(id(req))
	if json.NewDecoder(req.Body).Decode(&in) != nil || pull == nil {
		notFound(w)
		return
	}
	pull.Comments = append(pull.Comments, r.Comment(Viewer, in.Body))
	send(w, http.StatusCreated, r.post(Viewer, in.Body))
}

func (p *Pull) json() object {
	return object{"number": p.Number, "html_url": p.url(), "head": object{"ref": p.Branch, "sha": p.head(), "repo": p.Head.json()}}
}

// listPulls ignores a head that names no owner, as GitHub does.
func (r *Repo) listPulls(w http.ResponseWriter, req *http.Request) {
	head, all := req.FormValue("head"), []object{}
	for _, pull := range slices.Backward(r.Pulls) {
		if (req.FormValue("state") == "all" || pull.State == "OPEN") && (!strings.Contains(head, ":") || head == pull.Head.owner()+":"+pull.Branch) {
			all = append(all, pull.json())
		}
	}
	r.server.sendPage(w, req, all)
}

func (r *Repo) openPull(w http.ResponseWriter, req *http.Request) {
	var in struct {
		Title, Body, Head, Base string
		HeadRepo                string `json:"head_repo"`
		Draft                   bool
	}
	if json.NewDecoder(req.Body).Decode(&in) != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	pull := r.NewPull(r, in.Head, in.Base)
	pull.Title, pull.Body, pull.Draft = in.Title, in.Body, in.Draft
	if owner, branch, ok := strings.Cut(in.Head, ":"); ok {
		pull.Branch = branch
		for _, fork := range r.server.repos {
			if fork.owner() == owner && (owner != r.owner() || fork.Name == in.HeadRepo) {
				pull.Head = fork
			}
		}
	}
	problem := object{"resource": "PullRequest", "code": "custom"}
	switch {
	case pull.Head.tip(pull.Branch) == "":
		problem["field"], problem["code"] = "head", "invalid"
	case r.tip(pull.Base) == "":
		problem["field"], problem["code"] = "base", "invalid"
	case slices.ContainsFunc(r.Pulls, func(p *Pull) bool { return p.State == "OPEN" && p.Head == pull.Head && p.Branch == pull.Branch }):
		problem["message"] = "A pull request already exists for " + in.Head + "."
	case in.Draft && r.NoDrafts:
		problem["message"] = "Draft pull requests are not supported in this repository."
	default:
		r.Pulls = append(r.Pulls, pull)
		send(w, http.StatusCreated, pull.json())
		return
	}
	refuse(w, http.StatusUnprocessableEntity, "Validation Failed", problem)
}

func (r *Repo) run(req *http.Request) *run {
	return r.runs[slices.IndexFunc(r.runs, func(run *run) bool { return run.id == int64(id(req)) })]
}

func (r *Repo) getRun(w http.ResponseWriter, req *http.Request) {
	run := r.run(req)
	status := strings.ToLower(fmt.Sprint(progress(run.conclusion())["status"]))
	send(w, http.StatusOK, object{"id": run.id, "head_sha": run.commit, "run_attempt": run.attempt, "status": status})
}

func (r *Repo) rerun(w http.ResponseWriter, req *http.Request) {
	switch run := r.run(req); {
	case !r.writes(Viewer):
		refuse(w, http.StatusForbidden, "Must have admin rights to Repository.")
	case run.conclusion() == "":
		refuse(w, http.StatusForbidden, "This workflow is already running")
	default:
		run.attempt++
		for _, j := range run.latest() {
			if j.conclusion == "FAILURE" {
				run.jobs = append(run.jobs, &job{Job: j.Job, id: r.server.newID()})
			}
		}
		send(w, http.StatusCreated, object{})
	}
}

// getLog redirects to another host, where the log is plain text.
func (r *Repo) getLog(w http.ResponseWriter, req *http.Request) {
	if req.Host == "api."+Host {
		http.Redirect(w, req, "http://logs."+Host+req.URL.Path, http.StatusFound)
		return
	}
	for _, run := range r.runs {
		for _, j := range run.jobs {
			if j.id == int64(id(req)) && j.log != "" {
				w.Header().Set("Content-Type", "text/plain")
				fmt.Fprint(w, j.log)
				return
			}
		}
	}
	notFound(w)
}
