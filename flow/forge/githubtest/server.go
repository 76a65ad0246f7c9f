// Package githubtest is a stand-in for GitHub, which the real gh reaches on loopback.
// Its repositories are bare ones on disk, and its CI jobs are shell scripts that
// really run on each commit. Its replies, paging and errors follow GitHub's
// documentation and published GraphQL schema.
package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"flowgate/flow/agent/modeltest"
	"flowgate/flow/git/gittest"
)

const (
	// Host is the one name for which gh speaks plain HTTP.
	Host = "github.localhost"
	// Viewer is who gh is logged in as.
	Viewer = "me"

	token = "dummy"
)

// object is a JSON object of a reply.
type object = map[string]any

// Server is the stand-in. Its methods are safe for concurrent use.
type Server struct {
	t      testing.TB
	routes *http.ServeMux

	mu       sync.Mutex
	repos    map[string]*Repo // by owner/name, and by any earlier name
	pageSize int
	lastID   int64
	requests []string
	faults   []Fault
	after    func(request string)
}

// Fault replaces the reply to the next request whose description holds Match.
type Fault struct {
	Match  string
	Status int
	Header map[string]string
	Body   string
}

// New starts a stand-in, and points this test's gh at it, with a fresh HOME and a dummy
// token. It skips the test unless gh is installed and could reach nothing but loopback.
func New(t testing.TB) *Server {
	t.Helper()
	if _, err := exec.LookPath("gh"); err != nil {
		t.Skip("gh is not on PATH; .ci/run installs it")
	}
	if !modeltest.LoopbackOnly() {
		t.Skip("gh runs only in a loopback-only network namespace: unshare -n sh -c 'ip link set lo up; go test ./...'")
	}
	gittest.Isolate(t)
	// Ids start past 32 bits, as GitHub's have.
	s := &Server{t: t, routes: http.NewServeMux(), repos: map[string]*Repo{}, pageSize: 100, lastID: 1 << 34}
	s.addRoutes()
	proxy := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(proxy.Close)
	for name, value := range map[string]string{
		"GH_HOST": Host, "GH_TOKEN": token, "GH_CONFIG_DIR": t.TempDir(), "GH_TELEMETRY": "false", "HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL,
		"GH_REPO": "", "GITHUB_TOKEN": "", "GH_ENTERPRISE_TOKEN": "", "GITHUB_ENTERPRISE_TOKEN": "", "NO_PROXY": "", "no_proxy": "",
	} {
		t.Setenv(name, value)
	}
	return s
}

// Do changes or reads the stand-in's repositories between two requests.
func (s *Server) Do(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// PageSize makes every page hold at most n items, however many were asked for.
func (s *Server) PageSize(n int) { s.Do(func() { s.pageSize = n }) }

// Fail queues faults, each of which is used once.
func (s *Server) Fail(faults ...Fault) { s.Do(func() { s.faults = append(s.faults, faults...) }) }

// After sets a function that is called when a request has taken effect, before gh is told of that.
func (s *Server) After(f func(request string)) { s.Do(func() { s.after = f }) }

// Requests counts the requests so far whose description holds match. A description
// is "POST /repos/org/app/pulls", or for GraphQL, the query's text.
func (s *Server) Requests(match string) (n int) {
	s.Do(func() {
		for _, request := range s.requests {
			if strings.Contains(request, match) {
				n++
			}
		}
	})
	return n
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.Host, "."+Host) {
		s.t.Errorf("gh tried to reach %s", r.Host)
		http.Error(w, "only "+Host+" is served here", http.StatusBadGateway)
		return
	}
	described := r.Method + " " + r.URL.Path
	var q query
	if r.URL.Path == "/graphql" && json.NewDecoder(r.Body).Decode(&q) == nil {
		described = q.Query
	}
	reply := httptest.NewRecorder()
	var after func(string)
	s.Do(func() {
		s.requests, after = append(s.requests, described), s.after
		s.answer(reply, r, q, described)
	})
	if after != nil {
		after(described)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // a test may have killed the caller
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, q query, described string) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("X-Ratelimit-Remaining", "4999")
	w.Header().Set("X-Ratelimit-Reset", "4102444800")
	switch i := slices.IndexFunc(s.faults, func(f Fault) bool { return strings.Contains(described, f.Match) }); {
	case i >= 0:
		for name, value := range s.faults[i].Header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(s.faults[i].Status)
		fmt.Fprint(w, s.faults[i].Body)
		s.faults = slices.Delete(s.faults, i, i+1)
	case r.Host == "api."+Host && r.Header.Get("Authorization") != "token "+token:
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case r.URL.Path == "/graphql":
		s.graphQL(w, q)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func send(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it writes to memory
}

func refuse(w http.ResponseWriter, status int, message string, errors ...object) {
	body := object{"message": message, "documentation_url": "https://docs.github.com/rest", "status": fmt.Sprint(status)}
	if errors != nil {
		body["errors"] = errors
	}
	send(w, status, body)
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}
