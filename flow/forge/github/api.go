// Package github reads and writes GitHub through the user's own gh program, which
// holds the login. It uses only `gh api`, which works the same in old and new versions.
package github

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"strings"
	"time"

	"flowgate/flow/git"
	"flowgate/flow/proc"
)

const (
	callLimit = 2 * time.Minute
	// exitNeedsLogin is documented in `gh help exit-codes`.
	exitNeedsLogin = 4
	// Recent versions of gh refuse to print a coloured log without this flag, and
	// old ones refuse the flag.
	allowEscapes = "--allow-escape-sequences"
)

// ErrNoGH says that the gh program is missing.
var ErrNoGH = errors.New("gh is not installed: get it from https://cli.github.com")

// Repo is a repository on github.com or on a GitHub Enterprise host.
type Repo struct{ Host, Owner, Name string }

// String is the repository's name with its owner.
func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Is reports whether two repositories are the same. GitHub ignores case in names.
func (r Repo) Is(other Repo) bool {
	return strings.EqualFold(r.Host, other.Host) && strings.EqualFold(r.String(), other.String())
}

func (r Repo) path(format string, args ...any) string {
	return "repos/" + r.String() + fmt.Sprintf(format, args...)
}

// gh runs the program without prompts, colour or a pager.
func gh(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) (result proc.Result, stderr string, err error) {
	if _, err := proc.LookPath("gh", nil); err != nil {
		return result, "", ErrNoGH
	}
	var said proc.Excerpt
	result, err = proc.Run(ctx, proc.Cmd{
		Args: append([]string{"gh"}, args...), Timeout: callLimit, Stdin: stdin, Stdout: stdout, Stderr: &said,
		Env: append(git.Environ(), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=", "NO_COLOR=1", "GH_DEBUG=0"),
	})
	return result, strings.TrimSpace(said.String()), err
}

// response is what `gh api --include` prints.
type response struct {
	status int // 0 if GitHub was not reached
	header http.Header
	body   []byte
}

func parseResponse(printed []byte) response {
	text := textproto.NewReader(bufio.NewReader(bytes.NewReader(printed)))
	var r response
	var protocol string
	line, _ := text.ReadLine()
	if _, err := fmt.Sscanf(line, "%s %d", &protocol, &r.status); err != nil {
		return response{}
	}
	header, _ := text.ReadMIMEHeader() // an answer that was cut short also fails by gh's exit status
	r.header = http.Header(header)
	r.body, _ = io.ReadAll(text.R)
	return r
}

// request makes one HTTP request. Its failure is an *Error, unless gh could not run.
func (r Repo) request(ctx context.Context, method, path string, body []byte, flags ...string) (response, error) {
	args := append([]string{"api", "--include", "--hostname=" + r.Host, "--method=" + method}, flags...)
	if body != nil {
		args = append(args, "--input=-", "--header=Content-Type: application/json")
	}
	var stdout bytes.Buffer
	result, stderr, err := gh(ctx, bytes.NewReader(body), &stdout, append(args, path)...)
	answer := parseResponse(stdout.Bytes())
	switch {
	case err != nil:
		return answer, err
	case result.TimedOut:
		return answer, &Error{Message: fmt.Sprintf("no answer in %v", callLimit), Temporary: true}
	case result.Exit == exitNeedsLogin || answer.status == http.StatusUnauthorized:
		return answer, &Error{Status: http.StatusUnauthorized, Message: "gh is not logged in: run `gh auth login --hostname " + r.Host + "`"}
	case result.Exit == 0:
		return answer, nil
	case len(flags) == 0 && strings.Contains(stderr, allowEscapes):
		return r.request(ctx, method, path, body, allowEscapes)
	}
	return answer, answer.failure(cmp.Or(strings.TrimPrefix(stderr, "gh: "), fmt.Sprint("gh ended with exit status ", result.Exit)))
}

// rest calls an endpoint with JSON. Either of in and out may be nil.
func (r Repo) rest(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	answer, err := r.request(ctx, method, path, body)
	if err != nil || out == nil {
		return err
	}
	return answer.decode(out)
}

func (r response) decode(out any) error {
	if err := json.Unmarshal(r.body, out); err != nil {
		return &Error{Status: r.status, Message: "its answer could not be read: " + err.Error(), Temporary: true}
	}
	return nil
}

// list reads every page of an endpoint that returns an array.
func list[T any](ctx context.Context, r Repo, path string) ([]T, error) {
	var all []T
	for page := 1; ; page++ {
		answer, err := r.request(ctx, http.MethodGet, fmt.Sprintf("%s?per_page=100&page=%d", path, page), nil)
		var items []T
		if err == nil {
			err = answer.decode(&items)
		}
		if all = append(all, items...); err != nil || !strings.Contains(answer.header.Get("Link"), `rel="next"`) {
			return all, err
		}
	}
}

// graphQL runs a query, and decodes its data into out.
func (r Repo) graphQL(ctx context.Context, query string, variables, out any) error {
	in := struct {
		Query     string `json:"query"`
		Variables any    `json:"variables"`
	}{query, variables}
	return r.rest(ctx, http.MethodPost, "graphql", in, &struct{ Data any }{out})
}

// page is one page of a GraphQL connection.
type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// collect appends the page's nodes, moves the cursor past them, and reports whether more follow.
func (p page[T]) collect(all *[]T, cursor *string) bool {
	*all, *cursor = append(*all, p.Nodes...), cmp.Or(p.PageInfo.EndCursor, *cursor)
	return p.PageInfo.HasNextPage
}
