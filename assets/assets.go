// Package assets holds the files that are built into the program.
package assets

import "embed"

// Prompts holds the template of every agent call, under prompts/.
//
//go:embed prompts/*.tmpl
var Prompts embed.FS
