// Package assets holds the files that are built into the program.
package assets

import "embed"

// Prompts holds the template of every agent call, under prompts/.
//
//go:embed prompts/*.tmpl
var Prompts embed.FS

// Demo holds the demo's project and its agent's script, under demo/.
//
//go:embed demo
var Demo embed.FS

// Companions is the catalogue that `flowgate setup` offers, as TOML.
//
//go:embed companions.toml
var Companions []byte
