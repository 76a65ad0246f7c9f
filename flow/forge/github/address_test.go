package github_test

import (
	"os"
	"path/filepath"
	"testing"

	"flowgate/flow/forge/github"
	"flowgate/flow/forge/githubtest"
)

func TestRemotesAreReadInEveryFormThatGitTakes(t *testing.T) {
	githubtest.New(t)
	hosts := "git.corp.example:\n  user: ada\n  oauth_token: dummy\n  users:\n    ada:\n      oauth_token: dummy\n"
	for name, text := range map[string]string{"hosts.yml": hosts, "config.yml": "version: \"1\"\n"} {
		if err := os.WriteFile(filepath.Join(os.Getenv("GH_CONFIG_DIR"), name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for address, want := range map[string]string{
		"https://github.com/org/app.git":           "github.com org/app",
		"https://ada:secret@GitHub.com/org/app/":   "github.com org/app",
		"git@github.com:org/next.js.git":           "github.com org/next.js",
		"github.com:/org/.github":                  "github.com org/.github",
		"ssh://git@ssh.github.com:443/org/app.git": "github.com org/app",
		"git@git.corp.example:org/app.git":         "git.corp.example org/app",
		"https://git.example/org/app.git":          "",
		"https://github.com.example/org/app.git":   "",
		"https://github.com/org/{repo}":            "",
		"https://github.com/org/..":                "",
		"../org/app":                               "",
		"/org/app.git":                             "",
	} {
		got := ""
		if repo, ok := github.RemoteRepo(t.Context(), address); ok {
			got = repo.Host + " " + repo.String()
		}
		if got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
}
