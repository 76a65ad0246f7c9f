package agent

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"flowgate/state"
)

// Outcome is how a call ended. It comes from the program's own events and exit
// status, never from what the model wrote.
type Outcome string

// The outcomes.
const (
	Done           Outcome = "done"
	Denied         Outcome = "denied" // it gave a final message, although a tool was refused
	Failed         Outcome = "failed"
	TimedOut       Outcome = "timed-out"
	Interrupted    Outcome = "interrupted" // by the context, or by a signal from elsewhere
	RateLimited    Outcome = "rate-limited"
	Overloaded     Outcome = "overloaded" // the service is overloaded or could not be reached
	ContextTooLong Outcome = "context-too-long"
	NotLoggedIn    Outcome = "not-logged-in"
	NoCredit       Outcome = "no-credit"
	OverBudget     Outcome = "over-budget" // it was stopped at Call.MaxUSD or at the run's limit
	Missing        Outcome = "missing"     // no program, model or sandbox: a person has to act
)

// Result is the end of a call.
type Result struct {
	Outcome Outcome
	// Message is the final message, as plain text. Of a huge one it is the last 64 KB,
	// from the start of a line, and inside a code fence if the original was.
	Message string
	Detail  string      // unless Done: the cause and how to fix it, for a person
	RetryAt time.Time   // when a rate limit ends, if the agent said
	Usage   state.Usage // of this call alone, also when it resumed another
	Silent  bool        // the model said nothing and used no tool
	Resumed bool        // it continued an earlier conversation
}

// FailedToStart reports a call that failed before the model had said anything.
// Whatever the error says, the task cannot be its cause.
func (r Result) FailedToStart() bool {
	return r.Silent && (r.Outcome == Failed || r.Outcome == TimedOut || r.Outcome == ContextTooLong || r.Outcome == Missing)
}

type errorPattern struct {
	outcome Outcome
	pattern *regexp.Regexp
}

// errorPatterns are tried in order: an empty account, for one, also comes as a 429.
var errorPatterns = sync.OnceValue(func() []errorPattern {
	of := func(o Outcome, pattern string) errorPattern {
		return errorPattern{o, regexp.MustCompile("(?i)" + pattern)}
	}
	return []errorPattern{
		of(ContextTooLong, `context.(window|length)|prompt is too long|input token count|exceeds the maximum length`),
		of(NoCredit, `insufficient.(quota|balance|credit|funds)|credit balance|out of credits|^quota exceeded\. check your plan|\b402\b`),
		of(RateLimited, `\b429\b|(usage|rate).limit|resource.exhausted|exhausted your`),
		of(NotLoggedIn, `\b401\b|unauthori[sz]ed|authenticat|api.key|missing environment variable|(log|sign) ?in again|not logged in`),
		of(Missing, `model\b.*(not.found|does not exist|not supported)|(unknown|invalid) model|\b404\b`),
		of(Overloaded, `\b5(0[0234]|29)\b|high demand|at capacity|overloaded|connection (failed|refused)|error sending request|stream disconnected|fetch failed`),
	}
})

// diagnose classifies an error event of a program that gives prose and no codes.
func diagnose(errorEvent string) Outcome {
	cause, _, _ := strings.Cut(errorEvent, ", url: ")
	for _, s := range errorPatterns() {
		if s.pattern.MatchString(cause) {
			return s.outcome
		}
	}
	return Failed
}

// explain describes an outcome for a person, with the program's own output.
func (p program) explain(o Outcome, output string) string {
	what, remedy := "failed", ""
	switch o {
	case Done:
		return ""
	case Denied:
		what = "was refused a tool"
	case TimedOut:
		what, remedy = "was stopped", "If it needs longer, raise --agent-timeout."
	case Interrupted:
		what = "was interrupted"
	case RateLimited:
		what = "hit a rate limit"
	case Overloaded:
		what = "got no answer from its service"
	case ContextTooLong:
		what, remedy = "ran out of context", "Split the task, or choose a model with a larger context."
	case NotLoggedIn:
		what, remedy = "is not logged in", "Log in to it, then resume."
		if p.login != "" {
			remedy = "Run `" + p.login + "` to log in, then resume."
		}
	case NoCredit:
		what, remedy = "has no credit left", "Add credit to its account or choose another --agent, then resume."
	case OverBudget:
		what = "was stopped at the run's budget"
	case Missing:
		what, remedy = "cannot run", "Correct that or the agent settings, then resume."
	case Failed:
	}
	if output = strings.TrimRight(clip(lastLines(output)), ". \n"); output != "" {
		what += ": " + output
	}
	return strings.TrimSpace(p.name + " " + what + ". " + remedy)
}
