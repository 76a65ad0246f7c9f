package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"flowgate/flow/proc"
	"flowgate/spec/doc"
	"flowgate/spec/skill"
	"flowgate/state"
)

// codexDocLimit is how much of AGENTS.md Codex loads by default.
const codexDocLimit = 32 << 10

// codex is Codex in exec mode. It brings its own sandbox, which is also what
// keeps each role to its access.
type codex struct {
	program
	sandboxFault func() string // why the sandbox cannot start here, or nothing
}

func newCodex(p program) codex {
	return codex{p, sync.OnceValue(func() string {
		// Codex passes over a bubblewrap below its working directory, so from / it would try another than in a lane.
		if output, failed := p.queryIn(context.Background(), "/dev", p.args("sandbox", "--", "true")...); failed {
			return cmp.Or(lastLines(output), "it gave no reason")
		}
		return ""
	})}
}

func (a codex) home() string {
	return cmp.Or(proc.Getenv(a.Env, "CODEX_HOME"), filepath.Join(proc.Getenv(a.Env, "HOME"), ".codex"))
}

func (a codex) Describe() Description {
	d := Description{Name: a.name, Model: a.Model, Reports: ReportsTokens, Sandbox: sandboxOffWarning}
	if a.Sandbox != sandboxOff {
		d.Sandboxed, d.Sandbox, d.Protected = true, fmt.Sprintf(sandboxedSentence, a.name), []string{"/.agents", "/.aws", "/.codex"}
	}
	return d
}

func (a codex) Check(ctx context.Context) error {
	if err := a.program.Check(ctx); err != nil {
		return err
	}
	if !a.needsNoLogin() {
		if output, failed := a.query(ctx, a.args("login", "status")...); failed && strings.Contains(output, "Not logged in") {
			return a.notLoggedIn()
		}
	}
	// Only the sandbox holds Codex to a role, so `auto` cannot do without it.
	if a.Sandbox != sandboxOff && a.sandboxFault() != "" {
		return fmt.Errorf("the sandbox of Codex cannot start, so its commands would all fail (%s): "+
			`allow user namespaces, or set sandbox = "off" in your own settings to run every role with your rights`, clip(a.sandboxFault()))
	}
	return nil
}

// needsNoLogin reports a set-up that works although `codex login status` denies it.
func (a codex) needsNoLogin() bool {
	provider := a.config().Get("model_provider").Str
	return proc.Getenv(a.Env, "CODEX_API_KEY") != "" || provider != "" && provider != "openai"
}

func (a codex) Run(ctx context.Context, c Call) Result { return resumeOrStart(ctx, c, a.run) }

func (a codex) run(ctx context.Context, c Call) Result {
	if file := readOnlyBy(c); file != "" && c.access() != reads && a.Sandbox != sandboxOff {
		// The call could only fail, and would use up the task's attempts.
		return Result{Outcome: Missing, Silent: true, Detail: fmt.Sprintf(
			"%s makes Codex read-only, and the %s has to write. Change that setting or choose another --agent, then resume.", file, c.Role)}
	}
	t := a.begin(c)
	// Codex lists the user's skills in .agents by itself.
	t.skills = slices.DeleteFunc(t.skills, func(s skill.Skill) bool {
		return s.Source == skill.User && strings.Contains(s.Path, "/.agents/skills/")
	})
	if a.Sandbox != sandboxOff && !c.inPlace() {
		ignorePlaceholders(c.Dir, []string{".agents", ".aws", ".codex"})
	}
	stream := codexStream{turn: t}
	rules, err := copyForbiddingRules(c)
	if err != nil {
		return limitsNotApplied(err)
	}
	flags, loaded := a.flags(t, rules), codexDoc(c.Dir)
	if rules != nil {
		flags, loaded = append(flags, "-c", "project_doc_max_bytes=0"), "" // whether it reads AGENTS.md in an untrusted folder depends on its version
	}
	if c.Resume != "" {
		thread, err := a.restore(c)
		if err != nil {
			return Result{Outcome: Failed, Silent: true}
		}
		stream.thread, flags = thread, append(flags, "resume", thread)
	}
	log := tokenLog{parse: codexRecordTokens}
	earlier, record := log.total(c.Resume), ""
	recorded := func() state.Usage {
		if record == "" {
			t.mu.Lock()
			thread := stream.thread
			t.mu.Unlock()
			record = a.threadFile(thread)
		}
		return tokensSince(earlier, log.total(record))
	}
	result := t.run(ctx, launch{
		args: a.args(append(flags, "-")...), env: ConfinedEnv(a.Env, t.Dir), stdin: strings.NewReader(t.fullPrompt(ctx, loaded)),
		stdout: &jsonLines{handle: stream.handle}, readExit: stream.readExit, usageFromFile: recorded,
	})
	// A rejected patch is in the program's log, and in none of its events.
	if result.Outcome == Done && strings.Contains(t.stderr.String(), "error=patch rejected") {
		result.Outcome, result.Detail = Denied, a.explain(Denied, "an edit outside its access")
	}
	// A turn that fails reports no usage, but its record has it.
	if result.Usage = cmp.Or(recorded(), tokensSince(earlier, result.Usage)); record != "" {
		result.Silent = result.Silent && result.Usage.Tokens() == 0
		c.saveConversation(record, result)
		// Its own command also clears the thread from its database.
		a.query(context.WithoutCancel(ctx), a.args("delete", "--force", stream.thread)...)
		_ = os.Remove(record)
	}
	return result
}

// codexDoc returns the instructions that Codex loads in full by itself.
func codexDoc(lane string) string {
	for _, name := range []string{"AGENTS.override.md", "AGENTS.md"} {
		if raw, err := doc.Read(filepath.Join(lane, name)); err == nil && len(raw) <= codexDocLimit {
			return doc.Text(raw)
		} else if err == nil {
			break
		}
	}
	return ""
}

// restore puts a saved conversation where Codex finds it, and returns its thread's id.
// The id is also the key of the prompt cache, so it is kept, unless the call only
// reads: another call may be continuing the same conversation at the time.
func (a codex) restore(c Call) (thread string, err error) {
	record, err := os.ReadFile(c.Resume)
	if err != nil {
		return "", err
	}
	if thread = gjson.GetBytes(record, "payload.id").Str; !isID(thread) {
		return "", fmt.Errorf("%s is not a conversation of Codex", c.Resume)
	}
	if c.ReadOnly {
		saved := thread
		thread = newUUID()
		record = bytes.ReplaceAll(record, []byte(saved), []byte(thread))
	}
	return thread, writePrivate(filepath.Join(a.home(), "sessions", "rollout-2000-01-01T00-00-00-"+thread+".jsonl"), bytes.NewReader(record))
}

// threadFile returns the file in which Codex keeps a thread, or nothing.
func (a codex) threadFile(thread string) string {
	if !isID(thread) {
		return ""
	}
	name := "rollout-*-" + thread + ".jsonl"
	if restored := glob(a.home(), "sessions/"+name); len(restored) > 0 {
		return restored[0]
	}
	return cmp.Or(glob(a.home(), "sessions/*/*/*/"+name)...)
}

// codexRecordTokens is for a tokenLog. Each count covers the whole conversation, so all have the same id.
func codexRecordTokens(record gjson.Result) (id string, tokens state.Usage, ok bool) {
	total := record.Get("payload.info.total_token_usage")
	return "", codexTokens(total), total.Exists()
}
