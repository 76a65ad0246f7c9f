package modeltest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Env returns all the environment with which the real "claude", "codex", "gemini" or
// "opencode" uses this server: our PATH, a fresh HOME and a dummy key. It skips the test unless
// that program is installed and could reach nothing but loopback.
func (s *Server) Env(t testing.TB, kind string) []string {
	t.Helper()
	if _, err := exec.LookPath(kind); err != nil {
		t.Skipf("%s is not on PATH; .ci/run installs it", kind)
	}
	if !LoopbackOnly() {
		t.Skipf("%s runs only in a loopback-only network namespace: unshare -n sh -c 'ip link set lo up; go test ./...'", kind)
	}
	// Codex wants HOME outside TMPDIR.
	home, temp := t.TempDir(), shortTempDir(t)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + temp}
	switch kind {
	case "claude":
		return append(env, "ANTHROPIC_BASE_URL="+s.url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_MAX_RETRIES=0",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1")
	case "codex":
		save(t, filepath.Join(home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, s.url+"/v1"))
		return append(env, "SCRIPTED_API_KEY=dummy")
	case "gemini":
		save(t, filepath.Join(home, ".gemini", "settings.json"), geminiSettings)
		return append(env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+s.url, "GEMINI_MODEL=gemini-2.5-pro")
	case "opencode":
		return append(env, "OPENCODE_CONFIG_CONTENT="+fmt.Sprintf(opencodeConfig, s.url+"/opencode/v1"), "npm_config_offline=true", "OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1")
	}
	t.Fatalf("no scripted set-up for %q", kind)
	return nil
}

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false

[model_providers.scripted]
name = "scripted"
base_url = %q
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

const geminiSettings = `{
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	"privacy": {"usageStatisticsEnabled": false},
	"security": {"auth": {"selectedType": "gemini-api-key"}},
	"telemetry": {"enabled": false}
}`

const opencodeConfig = `{
	"model": "anthropic/claude-sonnet-4-5", "share": "disabled",
	"provider": {"anthropic": {"options": {"baseURL": %q, "apiKey": "dummy"}}}
}`

// LoopbackOnly reports whether this process can reach no other machine.
func LoopbackOnly() bool {
	links, err := net.Interfaces()
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return err == nil
}

// shortTempDir has room for the sockets of Claude Code's sandbox, whose paths are limited.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "agent") //nolint:usetesting // TempDir holds the test's long name
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func save(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
