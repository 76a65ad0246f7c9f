package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"flowgate/spec/doc"
)

// DefaultQuality is the project's own test command, for a repository where no quality command was configured or researched.
func DefaultQuality(root string) []string {
	read := func(name string) string {
		raw, _ := doc.Read(filepath.Join(root, name)) // a missing file names no command
		return doc.Text(raw)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := os.Stat(filepath.Join(root, name))
			return err == nil
		})
	}
	switch script := gjson.Get(read("package.json"), "scripts.test").String(); {
	case script != "" && !strings.Contains(script, "no test specified"):
		for _, manager := range [][2]string{{"pnpm-lock.yaml", "pnpm test"}, {"yarn.lock", "yarn test"}, {"bun.lock", "bun run test"}, {"bun.lockb", "bun run test"}} {
			if has(manager[0]) {
				return []string{manager[1]}
			}
		}
		return []string{"npm test"}
	case testTarget().MatchString(read("GNUmakefile") + "\n" + read("makefile") + "\n" + read("Makefile")):
		return []string{"make test"}
	case has("go.mod"):
		return []string{"go test ./..."}
	case has("Cargo.toml"):
		return []string{"cargo test"}
	case has("pytest.ini", "conftest.py", "tests/conftest.py") || strings.Contains(read("pyproject.toml")+read("setup.cfg")+read("tox.ini"), "pytest"):
		return []string{"python3 -m pytest"}
	}
	return nil
}

var testTarget = doc.Pattern(`(?m)^(?:[\w./-]+ +)*test(?: +[\w./-]+)* *::?(?:[^=]|$)`)
