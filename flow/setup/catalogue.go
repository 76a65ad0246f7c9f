// Package setup installs and removes companions: plugins and MCP servers that give
// Claude Code more to work with, and the hook that tells it of the current spec.
//
// Claude Code's own commands do the installing. Of the user's files, this package
// edits one block of CLAUDE.md and one hook in settings.json, and no other byte.
package setup

import (
	"sync"

	"github.com/pelletier/go-toml/v2"

	"flowgate/assets"
)

// Kind is how a companion joins Claude Code.
type Kind string

// The kinds of companion.
const (
	Plugin Kind = "plugin"
	Server Kind = "mcp"
	Hook   Kind = "hook"
)

// Companion is an entry of the catalogue.
type Companion struct {
	Name    string `json:"name"`
	Kind    Kind   `json:"kind"`
	Purpose string `json:"purpose"`
	Note    string `json:"note"`           // what to know before installing it
	Docs    string `json:"docs,omitempty"` // its makers' page

	Marketplace string   `json:"marketplace,omitempty"` // a plugin's, by name
	Source      string   `json:"source,omitempty"`      // where that marketplace is
	Command     []string `json:"command,omitempty"`     // what starts a server
}

// Catalogue lists the companions on offer. Callers don't change it.
var Catalogue = sync.OnceValue(func() []Companion {
	var file struct{ Companion []Companion }
	if err := toml.Unmarshal(assets.Companions, &file); err != nil {
		panic(err) // the file is built in
	}
	return file.Companion
})

// Names lists the names in the catalogue.
func Names() []string {
	var names []string
	for _, c := range Catalogue() {
		names = append(names, c.Name)
	}
	return names
}
