package git

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
)

// A task asks several times where its branch is, and starting git costs a
// hundred times more than reading the file that git would read. These give no
// answer for refs that are packed, or kept in a reftable: git is asked then.

// looseTip is the commit in a branch's own file, or "". Where there is such a
// file, it overrides packed-refs.
func (r *Repo) looseTip(branch string) string {
	if !filepath.IsLocal(branch) || filepath.Clean(branch) != branch {
		return ""
	}
	if tip := firstLine(filepath.Join(r.CommonDir, heads, branch)); IsObjectName(tip) {
		return tip
	}
	return ""
}

// IsObjectName reports whether text is the full name of an object.
func IsObjectName(text string) bool {
	const sha1, sha256 = 20, 32
	id, err := hex.DecodeString(text)
	return err == nil && (len(id) == sha1 || len(id) == sha256)
}

// plainlyOn reports whether the checkout's HEAD file names branch.
func (r *Repo) plainlyOn(branch string) bool {
	return firstLine(filepath.Join(r.GitDir, "HEAD")) == "ref: "+heads+branch
}

func firstLine(path string) string {
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}
