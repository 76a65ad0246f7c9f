// Package doc reads, writes, searches and lints a spec's Markdown documents.
package doc

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest document, in bytes.
const MaxSize = 8 << 20

// ErrTooLarge reports a document over MaxSize.
var ErrTooLarge = errors.New("over the limit of 8 MiB for a document; split it into smaller ones")

// Read returns a document's bytes as they are on disk. The error for a missing
// file matches fs.ErrNotExist.
func Read(path string) ([]byte, error) {
	// Stat comes first because opening a FIFO would wait for a writer.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory; name a Markdown file in it", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; save the text to a file and name that", path)
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("%s is %w", path, ErrTooLarge)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(raw) > MaxSize:
		return nil, fmt.Errorf("%s is %w", path, ErrTooLarge)
	case strings.ContainsRune(Text(raw), 0):
		return nil, fmt.Errorf("%s is a binary file; save it as UTF-8 text", path)
	}
	return raw, nil
}

// Text decodes a document by its byte order mark, or as UTF-8, with LF line ends.
func Text(raw []byte) string {
	// These decoders replace what they cannot read; they never fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	text := strings.ReplaceAll(strings.ToValidUTF8(string(decoded), "\uFFFD"), "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}

// Hash names a text. An approval belongs to it.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Write replaces a document so that a crash leaves the old text or the new.
// It makes missing folders, keeps the file's mode and writes through a symlink.
func Write(path string, raw []byte) error {
	if err := replace(target(path), raw); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func replace(path string, raw []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, raw, 0o644, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	// The rename is durable only once its folder is.
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// target follows symlinks, also one whose file does not exist yet.
func target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	link, err := os.Readlink(path)
	switch {
	case err != nil:
		return path
	case filepath.IsAbs(link):
		return link
	}
	return filepath.Join(target(filepath.Dir(path)), link)
}
