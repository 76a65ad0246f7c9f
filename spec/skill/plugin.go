package skill

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

type plugin struct{ name, path string }

// claudeFile has the parts of Claude Code's settings and plugin list that we read.
type claudeFile struct {
	EnabledPlugins map[string]bool `json:"enabledPlugins"`
	Plugins        map[string][]struct {
		InstallPath string `json:"installPath"`
	} `json:"plugins"`
}

// readClaude gives as much as could be read of a file in one of Claude Code's folders.
func readClaude(dir, name string) (file claudeFile) {
	if dir == "" {
		return file
	}
	if raw, err := doc.Read(filepath.Join(dir, name)); err == nil {
		_ = json.Unmarshal([]byte(doc.Text(raw)), &file)
	}
	return file
}

// enabledPlugins follows Claude Code: a project's settings override the user's.
func enabledPlugins(projectDir, userDir string) []plugin {
	enabled := map[string]bool{}
	for _, settings := range []claudeFile{
		readClaude(userDir, "settings.json"), readClaude(projectDir, "settings.json"), readClaude(projectDir, "settings.local.json"),
	} {
		maps.Copy(enabled, settings.EnabledPlugins)
	}
	installed := readClaude(userDir, "plugins/installed_plugins.json").Plugins
	var plugins []plugin
	for _, id := range slices.Sorted(maps.Keys(installed)) {
		name, _, _ := strings.Cut(id, "@")
		for _, install := range installed[id] {
			if enabled[id] && filepath.IsAbs(install.InstallPath) {
				plugins = append(plugins, plugin{name, install.InstallPath})
			}
		}
	}
	return plugins
}
