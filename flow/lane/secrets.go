package lane

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

const (
	// Shorter values, such as ports and "true", would be found in any text.
	shortestSecret = 6
	// Larger files are data, not settings.
	largestSettings = 256 << 10
)

// Secret is a value in one of the included files.
type Secret struct {
	File, Key string // Key is empty for a line that is no setting, such as a private key's
	Value     string
}

// IncludedValues returns the values that the included files hold, or have held since
// the pool was made: a lane may still have a copy of a file that has changed since.
func (p *Pool) IncludedValues() []Secret {
	now := p.readIncluded()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, secret := range now {
		if !p.seen[secret] {
			p.seen[secret], p.secrets = true, append(p.secrets, secret)
		}
	}
	return slices.Clone(p.secrets)
}

func (p *Pool) readIncluded() []Secret {
	included, _ := p.included() // Reset fails on this error, so nothing is committed
	ignored, _ := p.ignored()
	// An agent can read the checkout's .env even if its lane gets no copy.
	names := slices.AppendSeq(envFiles(ignored), maps.Keys(included))
	slices.Sort(names)
	var secrets []Secret
	for _, name := range slices.Compact(names) {
		if installRoot(name) != "" {
			continue
		}
		file := filepath.Join(p.repo.Root, name)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largestSettings {
			continue
		}
		content := doc.Text([]byte(text(file)))
		if strings.ContainsRune(content, 0) {
			continue
		}
		for line := range strings.Lines(content) {
			line = commentedOut().ReplaceAllString(line, "$1")
			setting := settingName().FindStringSubmatch(line)
			key := setting[1]
			for _, value := range values(strings.TrimSpace(line)) {
				if len(value) >= shortestSecret {
					secrets = append(secrets, Secret{name, key, value})
				}
				if link, err := url.Parse(value); err == nil {
					if password, _ := link.User.Password(); len(password) >= shortestSecret {
						secrets = append(secrets, Secret{name, strings.TrimPrefix(key+".password", "."), password})
					}
				}
			}
			for _, inner := range innerSecret().FindAllStringSubmatch(line[max(0, len(setting[0])-1):], -1) {
				// Without a digit, it is more likely prose or code.
				if strings.ContainsAny(inner[2], "0123456789") && !plainValue().MatchString(inner[2]) {
					secrets = append(secrets, Secret{name, inner[1], inner[2]})
				}
			}
		}
	}
	return secrets
}

// innerSecret finds a secret that is part of a longer value, such as a URL's query, a connection
// string, a header or JSON on one line. Its groups are the secret's name and its value.
var innerSecret = doc.Pattern(`(?i)(\w*(?:key|token|secret|password|pwd)|bearer|basic)(?:["']?\s*[=:]\s*["']?| )([\w+/=.@~!%-]{8,})`)

// commentedOut matches the start of a setting that is switched off, whose value is as secret as before.
var commentedOut = doc.Pattern(`^\s*#+\s*((?:export\s+)?\w+=)`)

// settingName matches every line. Its group is the name before "=" or ":", if a value follows.
var settingName = doc.Pattern(`^(?:[\s"'-]*(?:export\s+)?([\w.-]{1,64})["']?\s*[=:]\s*[^=\s])?`)

// values reads KEY=value, key: value, or a bare line such as a private key's.
func values(line string) []string {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	value := line
	if at := strings.IndexAny(line, "=:"); at >= 0 && strings.Trim(line[at:], `="'`) != "" {
		value = strings.TrimSpace(line[at+1:])
	} else if at >= 0 && len(line)%4 != 0 {
		return nil // a key with no value, not base64 with its padding
	}
	if value != "" && strings.ContainsRune("\"'`", rune(value[0])) {
		quote := value[:1]
		value, _, _ = strings.Cut(strings.ReplaceAll(value[1:], `\`+quote, "\x00"), quote)
		value = strings.ReplaceAll(value, "\x00", quote)
	} else {
		value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t#", " #"), " #")
		value = strings.Trim(value, " \t\"'")
	}
	return append(strings.Split(value, `\n`), value)
}
