package github

import (
	"context"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"flowgate/flow/proc"
	"flowgate/spec/doc"
)

var (
	// Names go into request paths, where gh would fill in a {placeholder}.
	repoPath  = doc.Pattern(`^/?([\w-]+)/([\w.-]*?[\w-][\w.-]*?)(?:\.git)?/?$`)
	issuePath = doc.Pattern(`^(/[^/]+/[^/]+)/issues/(\d+)/?$`)
	// Git's short form for SSH: [user@]host:path.
	shortSSH = doc.Pattern(`^(?:[^@/]+@)?(\w[\w.-]*):([^/].*|/[^/].*)$`)
)

// RemoteRepo finds the repository that a git remote's URL names. It reports false
// for a host that gh does not know as GitHub, so that no token is ever sent there.
func RemoteRepo(ctx context.Context, address string) (Repo, bool) {
	if m := shortSSH().FindStringSubmatch(address); m != nil {
		address = "ssh://" + m[1] + "/" + strings.TrimPrefix(m[2], "/")
	}
	u, err := url.Parse(address)
	if err != nil {
		return Repo{}, false
	}
	repo, ok := ParseRepo(u.Hostname(), u.Path)
	if !ok || KnownHost(ctx, repo.Host) {
		return repo, ok
	}
	if !strings.Contains(u.Scheme, "ssh") {
		return repo, false
	}
	repo.Host = plainHost(sshHost(ctx, u.Hostname()))
	return repo, KnownHost(ctx, repo.Host)
}

// ParseIssueURL reads an issue's address. It does not say whether the host is GitHub.
func ParseIssueURL(address string) (repo Repo, number int, ok bool) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return Repo{}, 0, false
	}
	m := issuePath().FindStringSubmatch(u.Path)
	if m == nil {
		return Repo{}, 0, false
	}
	repo, ok = ParseRepo(u.Hostname(), m[1])
	number, err = strconv.Atoi(m[2])
	return repo, number, ok && err == nil
}

// ParseRepo reads OWNER/NAME as a repository on a host.
func ParseRepo(host, path string) (Repo, bool) {
	m := repoPath().FindStringSubmatch(path)
	if m == nil || host == "" {
		return Repo{}, false
	}
	return Repo{plainHost(host), m[1], m[2]}, true
}

func plainHost(host string) string {
	if host = strings.ToLower(host); host == "www.github.com" || host == "ssh.github.com" {
		return "github.com"
	}
	return host
}

// KnownHost reports whether a host is github.com, GH_HOST, or one that gh is logged in to.
func KnownHost(ctx context.Context, host string) bool {
	if host == "github.com" || host != "" && strings.EqualFold(host, os.Getenv("GH_HOST")) {
		return true
	}
	var user strings.Builder
	result, _, err := gh(ctx, nil, &user, "config", "get", "--host="+host, "user")
	return err == nil && result.Exit == 0 && strings.TrimSpace(user.String()) != ""
}

// sshHost resolves an alias of ~/.ssh/config, as people with two accounts have. It connects to nothing.
func sshHost(ctx context.Context, alias string) string {
	var config strings.Builder
	// Without ssh there is no output, and the alias stands.
	_, _ = proc.Run(ctx, proc.Cmd{Args: []string{"ssh", "-G", "--", alias}, Stdout: &config, Timeout: 10 * time.Second})
	for line := range strings.Lines(config.String()) {
		if host, ok := strings.CutPrefix(line, "hostname "); ok {
			return strings.TrimSpace(host)
		}
	}
	return alias
}
