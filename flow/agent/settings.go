package agent

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"flowgate/spec/doc"
)

// This file reads the programs' settings files, and writes the values that are passed to them.

// readJSON returns a file's content; a missing file has none.
func readJSON(dir, name string) gjson.Result {
	raw, _ := doc.Read(filepath.Join(dir, name))
	return gjson.Parse(doc.Text(raw))
}

var stringOrComment = doc.Pattern(`("(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/`)

// readCommentedJSON reads a settings file that may have comments.
func readCommentedJSON(path string) gjson.Result {
	raw, _ := doc.Read(path) // a missing file sets nothing
	return parseCommentedJSON(doc.Text(raw))
}

func parseCommentedJSON(text string) gjson.Result {
	return gjson.Parse(stringOrComment().ReplaceAllString(text, "$1"))
}

// readTOML reads a file that may be missing.
func readTOML(path string) gjson.Result {
	raw, _ := doc.Read(path)
	var config map[string]any
	_ = toml.Unmarshal([]byte(doc.Text(raw)), &config)
	encoded, _ := json.Marshal(config)
	return gjson.ParseBytes(encoded)
}

// texts returns the strings in a list of a settings file.
func texts(file gjson.Result, path string) (list []string) {
	for _, value := range file.Get(path).Array() {
		if value.Str != "" {
			list = append(list, value.Str)
		}
	}
	return list
}

// allTexts returns the strings that any of the configurations has in a list.
func allTexts(configs []gjson.Result, key string) (list []string) {
	for _, config := range configs {
		list = append(list, texts(config, key)...)
	}
	return list
}

// jsonString quotes text. The result is valid in TOML too.
func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// jsonList writes a list of strings. The result is valid in TOML too.
func jsonList(list []string) string {
	encoded, _ := json.Marshal(list) // strings always encode
	return string(encoded)
}

// jsonObject joins members that are JSON already, in their order.
func jsonObject(members []string) string { return "{" + strings.Join(members, ",") + "}" }
