package doc

import (
	"slices"
	"strings"
)

// Research that another tool wrote also lists how to run, format and deploy the project.
var (
	setupLabel = Pattern(`(?i)^\W*set-?up\W+(install|build)\b`)
	otherLabel = Pattern(`(?i)^\W*(?:dev|run|start|serve|watch|install|set-?up|deploy)\b`)
	absent     = Pattern(`(?i)not (?:found|available|configured|installed)|\bn/a\b|\bmissing\b`)
	// checking matches a label or a command that speaks of checking something.
	checking = Pattern(`(?i)test|spec\b|lint|check|typ(?:e|ing)|build|compil|verif|validat|analy|static|audit|secur|cover|quality|e2e|\b(?:vet|ci|tsc|mypy|tox|unit|integration)\b`)
	// waitsOrWrites matches the options and script names that don't end by themselves or change something.
	// A folder may well be called "server" or "ui", so those words count only after a colon or a hyphen.
	waitsOrWrites = Pattern(`[\s:-](?:watch\w*|fix|write|deploy|publish|install|open|up)(?:$|[\s:])|(?::|--)(?:ui|serve)(?:$|\s)|\s-w$`)
)

// commandRow is a row of the Quality Commands table, or an item of its list.
type commandRow struct{ label, command string }

func commandRows(research string) (rows []commandRow) {
	lines, _ := Lines(strings.Join(bySection(research)[qualitySection], "\n\n"))
	for _, line := range lines {
		content, isItem := line.Item()
		if line.Kind != Prose || !isItem && !strings.HasPrefix(content, "|") {
			continue
		}
		// A later span says where the command is defined, or what it expands to.
		if spans, prose := Spans(content); len(spans) > 0 && !absent().MatchString(prose[0]+prose[1]) {
			rows = append(rows, commandRow{prose[0], strings.ReplaceAll(spans[0], `\|`, "|")})
		}
	}
	return rows
}

// QualityCommands returns the commands in the research's Quality Commands table
// or list that check something and end by themselves.
func QualityCommands(research string) (commands []string) {
	for _, row := range commandRows(research) {
		checks := !otherLabel().MatchString(row.label) && checking().MatchString(row.label+" "+row.command)
		if checks && !waitsOrWrites().MatchString(row.command) && !slices.Contains(commands, row.command) {
			commands = append(commands, row.command)
		}
	}
	return commands
}

// SetupCommands returns the commands in that table that prepare a fresh clone.
func SetupCommands(research string) (install, build []string) {
	for _, row := range commandRows(research) {
		switch label := setupLabel().FindStringSubmatch(row.label); {
		case label == nil, slices.Contains(install, row.command), slices.Contains(build, row.command):
		case strings.EqualFold(label[1], "install"):
			install = append(install, row.command)
		default:
			build = append(build, row.command)
		}
	}
	return install, build
}
