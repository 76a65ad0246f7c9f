package detect

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// quality is the project's own test command, or where it has none, those of its parts.
func (p *Project) quality(plan planMentions) (commands []string) {
	if own := p.testCommand(p.dir, plan); own != "" {
		return []string{own}
	}
	var tested []string
	for _, dir := range p.folders {
		if dir == p.dir || !p.isPart(dir, plan) || slices.ContainsFunc(tested, func(parent string) bool { return within(dir, parent) }) {
			continue
		}
		if command := p.testCommand(dir, plan); command != "" {
			tested, commands = append(tested, dir), append(commands, "cd "+quote(p.relative(dir))+" && "+command)
		}
	}
	return commands
}

var (
	testTarget = doc.Pattern(`(?m)^(?:[\w./-]+ +)*test(?: +[\w./-]+)* *::?(?:[^=]|$)`)
	cmakeTests = doc.Pattern(`(?i)enable_testing|include\s*\(\s*CTest`)
)

func (p *Project) testCommand(dir string, plan planMentions) string {
	manager, out := p.manager(dir), p.cmakeFolder(dir, plan)
	membersTest := slices.ContainsFunc(p.members(dir), func(pkg nodePackage) bool { return pkg.tests })
	switch {
	case p.packageIn(dir).tests && manager == "bun":
		return "bun run test" // `bun test` is Bun's own runner
	case p.packageIn(dir).tests:
		return manager + " test"
	case membersTest && manager == "pnpm":
		return "pnpm --recursive test"
	case membersTest && manager == "npm" && p.packageIn(dir).members:
		return "npm test --workspaces --if-present"
	case out != "" && cmakeTests().MatchString(p.read(dir, "CMakeLists.txt")):
		return "ctest --test-dir " + out + " --output-on-failure"
	case testTarget().MatchString(p.read(dir, "GNUmakefile") + "\n" + p.read(dir, "makefile") + "\n" + p.read(dir, "Makefile")):
		return "make test"
	case p.tracks(dir, "go.mod"):
		return "go test ./..."
	case p.tracks(dir, "Cargo.toml"):
		return "cargo test"
	case p.onDisk(dir, "pytest.ini") || p.onDisk(dir, "conftest.py") || p.onDisk(dir, "tests", "conftest.py"),
		strings.Contains(p.read(dir, "pyproject.toml")+p.read(dir, "setup.cfg")+p.read(dir, "tox.ini"), "pytest"):
		return "python3 -m pytest"
	}
	return ""
}
