package lane

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/state"
)

// shortestPiece is how much of a secret must be left, where a text was cut or wrapped, to be recognised.
const shortestPiece = 16

// Masker returns a function that hides the secrets in what an agent or a command has written,
// so that the journal, the screens and later prompts never hold them. It hides the values that may
// not land (see FindLeaks), and leaves ordinary words such as "localhost", which builders need to read.
func (p *Pool) Masker() func(string) string { return p.masker(p.IncludedValues()) }

func (p *Pool) masker(included []Secret) func(string) string {
	secrets := slices.Concat(included, environmentSecrets())
	// Longest first, so that a secret which contains another is hidden whole.
	slices.SortStableFunc(secrets, func(a, b Secret) int { return len(b.Value) - len(a.Value) })
	search := newLeakSearch(secrets)
	return func(text string) string {
		for _, s := range search.sought {
			if masked := s.mask(text); masked != text && !p.committed(s.leak.Value) {
				text = masked
			}
		}
		return text
	}
}

// mask replaces the secret in a text with the name of its setting.
func (s *sought) mask(text string) string {
	value, mark := s.leak.Value, "["+strings.TrimSuffix("redacted:"+s.leak.Key, ":")+"]"
	for _, form := range s.encoded {
		text = strings.ReplaceAll(text, string(form), mark)
	}
	piece := min(len(value), shortestPiece)
	head, tail := value[:piece], value[len(value)-piece:]
	if !strings.Contains(text, head) && !strings.Contains(text, tail) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !s.leak.certain([]byte(line)) {
			continue
		}
		line = strings.ReplaceAll(line, value, mark)
		if at := strings.LastIndex(line, head); at >= 0 && strings.HasPrefix(value, strings.TrimRight(line[at:], "…\r")) {
			line = line[:at] + mark
		}
		if at := strings.Index(line, tail); at >= 0 && strings.HasSuffix(value, line[:at+piece]) {
			line = mark + line[at+piece:]
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// committed reports whether the repository held a value when the spec began, which makes it no secret.
func (p *Pool) committed(value string) bool {
	p.mu.Lock()
	held, known := p.public[value]
	p.mu.Unlock()
	if !known {
		held, _ = p.repo.Holds(context.Background(), cmp.Or(p.opts.Since, "HEAD"), value) // if git fails, the value stays hidden
		p.mu.Lock()
		p.public[value] = held
		p.mu.Unlock()
	}
	return held
}

// environmentSecrets lists the credentials that agents and commands inherit from us, such as an API key.
func environmentSecrets() (secrets []Secret) {
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		if secretName().MatchString(name) && token().MatchString(value) && !strings.HasPrefix(value, "/") && !plainValue().MatchString(value) {
			secrets = append(secrets, Secret{File: "the environment", Key: name, Value: value})
		}
	}
	return secrets
}

// Redact is stricter than Masker, for a text that flowgate commits or publishes. It removes
// every value of the included files that the repository lacks, and anything that looks like a
// credential. That would break a path or a command, so a planner's tasks are only masked.
func (p *Pool) Redact(text string) string {
	included := p.IncludedValues()
	var values []string
	for _, secret := range included {
		if strings.Contains(text, secret.Value) && !p.committed(secret.Value) {
			values = append(values, secret.Value)
		}
	}
	return experience.Redact(p.masker(included)(text), values)
}

// Redacted makes a failure's summary one short line with no secret in it.
func (p *Pool) Redacted(failure state.Failure) state.Failure {
	failure.Summary = excerpt.Headline(p.Redact(failure.Summary))
	return failure
}

// RedactedJudgments removes secrets from the evidence, which may quote a command's output.
func (p *Pool) RedactedJudgments(judgments []doc.Judgment) []doc.Judgment {
	judgments = slices.Clone(judgments)
	for i := range judgments {
		judgments[i].Evidence = p.Redact(judgments[i].Evidence)
	}
	return judgments
}
