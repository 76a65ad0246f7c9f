package experience

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"flowgate/spec/doc"
)

const redacted = "[redacted]"

// shortestSecret keeps values such as "true" or "3000" in a .env file from being removed all over the text.
const shortestSecret = 5

// credentials match what looks like a secret. The first group, if any, is kept.
var credentials = sync.OnceValue(func() []*regexp.Regexp {
	const name = `(?:password|passwd|secret|token|api[_-]?key|(?:access|private|secret)[_-]?key|credentials?)`
	var compiled []*regexp.Regexp
	for _, pattern := range []string{
		`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)`,
		`\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza)[\w-]{20,}`,
		`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
		`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
		`(?i)(\bauthorization["']?:\s*["']?(?:bearer|basic|token) +)[\w.~+/=-]{8,}`,
		`(?i)(\bbearer +)[\w.~+/=-]{20,}`,
		`(?i)(` + name + `["']?[ \t]*[:=][ \t]*)(?:"[^"\n]{4,}"|'[^'\n]{4,}')`,
		`(?i)(` + name + `=)[^\s"'&=$\x60][^\s"'&\x60]{3,}`,
		// After a colon, prose is as likely as a value: "unexpected token: identifier".
		`(?i)(` + name + `[ \t]*[:=][ \t]+)[\w+/=!@#%-]{4,}\d[\w+/=!@#%.-]*`,
	} {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
})

var urlPassword = doc.Pattern(`(://[^\s:/@]*:)[^\s/]+@`)

// Redact removes from text the given secrets (those of five bytes or more),
// and anything that looks like a credential.
func Redact(text string, secrets []string) string {
	// Longest first, so that a secret which contains another is removed whole.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); len(secret) >= shortestSecret && secret != "false" {
			pairs = append(pairs, secret, redacted)
		}
	}
	text = strings.NewReplacer(pairs...).Replace(text)
	for _, pattern := range credentials() {
		text = pattern.ReplaceAllString(text, "${1}"+redacted)
	}
	return urlPassword().ReplaceAllString(text, "${1}"+redacted+"@")
}
