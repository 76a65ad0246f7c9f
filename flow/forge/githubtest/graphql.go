package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// query is a GraphQL request. The stand-in does not parse it: it builds all that it
// knows of the object asked for, and then drops each field that the text doesn't name.
type query struct {
	Query     string
	Variables map[string]any
}

func (q query) text(variable string) string {
	text, _ := q.Variables[variable].(string)
	return text
}

func (s *Server) graphQL(w http.ResponseWriter, q query) {
	var data object
	repo := s.repos[q.text("owner")+"/"+q.text("name")]
	number, _ := q.Variables["number"].(float64)
	switch pull, thread := s.thread(q.text("id")); {
	case thread != nil && strings.Contains(q.Query, "addPullRequestReviewThreadReply("):
		reply := pull.repo.Comment(Viewer, q.text("body"))
		thread.Comments = append(thread.Comments, reply)
		data = object{"addPullRequestReviewThreadReply": object{"comment": pull.comment(reply)}}
	case thread != nil:
		data = object{"node": pull.thread(q, thread)}
	case repo != nil && strings.Contains(q.Query, "object(oid:"):
		data = object{"repository": object{"object": repo.commit(q)}}
	case repo != nil && repo.pull(int(number)) != nil:
		data = object{"repository": object{"pullRequest": repo.pull(int(number)).node(q)}}
	default:
		send(w, http.StatusOK, object{"data": nil, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a node."}}})
		return
	}
	prune(data, regexp.MustCompile(`\w+`).FindAllString(q.Query, -1))
	send(w, http.StatusOK, object{"data": data})
}

func prune(value any, named []string) {
	switch value := value.(type) {
	case object:
		maps.DeleteFunc(value, func(field string, _ any) bool { return !slices.Contains(named, field) })
		for _, field := range value {
			prune(field, named)
		}
	case []object:
		for _, item := range value {
			prune(item, named)
		}
	}
}

// connection is one page of a field that the query names for the nth time, counting from 0.
func (s *Server) connection(q query, field string, nth int, all []object) object {
	arguments := regexp.MustCompile(`\b`+field+`\(first: (\d+)(?:, after: \$(\w+))?\)`).FindAllStringSubmatch(q.Query, -1)
	if nth >= len(arguments) {
		return nil
	}
	first, _ := strconv.Atoi(arguments[nth][1])
	from, _ := strconv.Atoi(strings.TrimPrefix(q.text(arguments[nth][2]), "cursor"))
	to := min(from+min(first, s.pageSize), len(all))
	info := object{"hasNextPage": to < len(all), "endCursor": nil}
	if from < to {
		info["endCursor"] = fmt.Sprint("cursor", to)
	}
	return object{"pageInfo": info, "nodes": append([]object{}, all[min(from, to):to]...)}
}

func (s *Server) thread(id string) (*Pull, *Thread) {
	for _, repo := range s.repos {
		for _, pull := range repo.Pulls {
			if i := slices.IndexFunc(pull.Threads, func(t *Thread) bool { return t.ID == id }); i >= 0 {
				return pull, pull.Threads[i]
			}
		}
	}
	return nil, nil
}

func (p *Pull) node(q query) object {
	var threads, reviews, comments []object
	for _, thread := range p.Threads {
		threads = append(threads, p.thread(q, thread))
	}
	for _, review := range p.Reviews {
		node := p.comment(review)
		node["state"], node["authorCanPushToRepository"] = review.State, p.repo.writes(review.Author)
		reviews = append(reviews, node)
	}
	for _, comment := range p.Comments {
		comments = append(comments, p.comment(comment))
	}
	s := p.repo.server
	return object{
		"id": fmt.Sprint("PR_", p.Number), "state": p.State, "isDraft": p.Draft, "mergeable": p.mergeable(), "reviewDecision": nil,
		"headRefOid": p.head(), "baseRefName": p.Base, "baseRef": object{"target": object{"oid": p.repo.tip(p.Base)}},
		"reviewThreads": s.connection(q, "reviewThreads", 0, threads),
		"reviews":       s.connection(q, "reviews", 0, reviews),
		"comments":      s.connection(q, "comments", strings.Count(q.Query, "comments(")-1, comments),
	}
}

func (p *Pull) thread(q query, t *Thread) object {
	var comments []object
	for _, comment := range t.Comments {
		node := p.comment(comment)
		node["state"], node["diffHunk"] = cmp.Or(comment.State, "SUBMITTED"), fmt.Sprintf("@@ -0,0 +1,%d @@\n+line %[1]d of %s", t.Line, t.Path)
		node["pullRequestReview"] = object{"authorCanPushToRepository": p.repo.writes(comment.Author)}
		comments = append(comments, node)
	}
	return object{"id": t.ID, "isResolved": t.Resolved, "path": t.Path, "line": t.Line, "comments": p.repo.server.connection(q, "comments", 0, comments)}
}

func (p *Pull) comment(c *Comment) object {
	return object{
		"id": c.ID, "url": p.url() + "#" + c.ID, "body": c.Body, "isMinimized": false,
		"viewerDidAuthor": c.Author == Viewer, "author": object{"login": c.Author},
	}
}

func (r *Repo) commit(q query) object {
	commit := q.text("commit")
	var runs []*run
	if len(q.Variables) > 3 { // a later page is of the same moment as the first
		runs = r.shown
	} else {
		runs = r.advance(commit)
		r.shown = runs
	}
	// An installed app that ignores a commit still gets a suite.
	suites := []object{{"status": "QUEUED", "conclusion": nil, "workflowRun": nil}}
	var checks []object
	for _, run := range runs {
		url := fmt.Sprint(r.URL(), "/actions/runs/", run.id)
		suite := progress(run.conclusion())
		suite["workflowRun"] = object{"databaseId": run.id, "event": run.event, "url": url, "workflow": object{"name": run.Name}}
		suites = append(suites, suite)
		for _, j := range run.jobs {
			check := progress(j.conclusion)
			maps.Copy(check, object{
				"databaseId": j.id, "name": j.Name, "detailsUrl": fmt.Sprint(url, "/job/", j.id), "title": nil, "summary": nil, "text": nil, "checkSuite": suite,
			})
			checks = append(checks, check)
		}
	}
	for _, context := range slices.Sorted(maps.Keys(r.Statuses)) {
		checks = append(checks, object{"context": context, "state": r.Statuses[context], "targetUrl": nil, "description": context + " says " + r.Statuses[context]})
	}
	node := object{"statusCheckRollup": nil, "checkSuites": r.server.connection(q, "checkSuites", 0, suites)}
	if checks != nil {
		node["statusCheckRollup"] = object{"contexts": r.server.connection(q, "contexts", 0, checks)}
	}
	return node
}
