package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func edit(t *testing.T, raw string, lines ...string) string {
	t.Helper()
	n, err := parseClaudeMD([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return string(n.encode(n.with(lines)))
}

func TestTheBlockComesAndGoesWithoutChangingAnotherByte(t *testing.T) {
	wide := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("# 规则\r\n")
		return text
	}
	for name, original := range map[string]string{
		"empty": "", "plain": "# Rules\n", "no final newline": "# Rules", "blank lines": "# Rules\n\n\n", "only a newline": "\n",
		"CRLF": "# Rules\r\nBe brief\r\n", "CR": "# Rules\rBe brief\r", "mixed": "a\r\nb\n", "BOM": bom + "# Rules\n", "only a BOM": bom,
		"Latin-1": "caf\xe9\n", "UTF-16 LE": wide(unicode.LittleEndian), "UTF-16 BE": wide(unicode.BigEndian),
		"another tool's block": "<!-- BEGIN other -->\nx\n<!-- END other -->\n", "a mention": "Skip `" + beginMarker + "`.\n",
		"an example": "```\n" + beginMarker + "\nmine\n" + endMarker + "\n```\n", "an open fence": "```sh\nls\n",
	} {
		t.Run(name, func(t *testing.T) {
			one := edit(t, original, "- one")
			if one == original || !strings.HasPrefix(one, original) {
				t.Errorf("added: %q", one)
			}
			if again := edit(t, edit(t, one, "- one", "- two"), "- one"); again != one {
				t.Errorf("replaced: %q, want %q", again, one)
			}
			if gone := edit(t, one); gone != original {
				t.Errorf("removed: %q, want %q", gone, original)
			}
		})
	}
}

func TestTheBlockStaysWhereTheUserMovedItAndTakesTheirLineEnds(t *testing.T) {
	moved := "top\r\n" + beginMarker + "\r\nold\r\n" + endMarker + "\r\nbottom"
	if got, want := edit(t, moved, "- new"), strings.Replace(moved, "old", preamble+"\r\n\r\n- new", 1); got != want {
		t.Errorf("got %q", got)
	}
	if got := edit(t, moved); got != "top\r\nbottom" {
		t.Errorf("got %q", got)
	}
}

func TestBrokenMarkersAreRefusedByLine(t *testing.T) {
	for _, markers := range [][]string{{beginMarker}, {endMarker}, {endMarker, beginMarker}, {beginMarker, endMarker, beginMarker, endMarker}} {
		_, err := parseClaudeMD([]byte("top\n" + strings.Join(markers, "\nmine\n")))
		if err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%v: %v", markers, err)
		}
	}
}

func savedSettings(t *testing.T, text string) (settings, error) {
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readSettings(path)
}

func TestTheHookComesAndGoesWithoutChangingAnotherByte(t *testing.T) {
	const theirs = `{"matcher": "startup", "hooks": [{"type": "command", "command": "flowgate context | head"}]}`
	for _, original := range []string{
		"{}", " {\n}\n", `{"z":1.0,"a":12345678901234567890,"s":"\u00e9<"}`, bom + "{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		`{"hooks": {}}`, `{"hooks": {"SessionStart": []}}`, `{"env": {"hooks": "x"}, "hooks": {"Stop": []}}`,
		"{\n  \"hooks\": {\n    \"SessionStart\": [\n      " + theirs + "\n    ]\n  }\n}",
	} {
		before, err := savedSettings(t, original)
		if err != nil || before.hasHook() {
			t.Fatalf("%q: %v", original, err)
		}
		added, err := savedSettings(t, string(before.withHook()))
		if err != nil || !added.hasHook() {
			t.Errorf("%q became %q: %v", original, before.withHook(), err)
		}
		if got := added.withoutHook(); got != before {
			t.Errorf("%q came back as %q", original, got)
		}
	}
}

func TestTheHookIsRemovedFromBesideTheUsersOwn(t *testing.T) {
	const mine, ours = `{"command":"date"}`, `{"command":"flowgate context"}`
	got := settings(`{"hooks":{"SessionStart":[{"hooks":[` + mine + `, ` + ours + `]}, {"hooks":[` + ours + `]}]}}`).withoutHook()
	if want := `{"hooks":{"SessionStart":[{"hooks":[` + mine + `]}]}}`; string(got) != want || !json.Valid([]byte(got)) {
		t.Errorf("got %s", got)
	}
}

func TestSettingsThatCannotBeEditedAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1,\n}": "settings.json:3", "[]": "not a JSON object", "null": "not a JSON object", "{": "not a JSON object",
		`{"hooks": []}`: "must be an object", `{"hooks": {"SessionStart": {}}}`: "a list",
	} {
		if _, err := savedSettings(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
