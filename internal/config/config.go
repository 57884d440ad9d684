// Package config reads the YAML file that declares tenants and their sources, and applies it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/lineage/producers"
)

// File is a config file without mistakes, with its references resolved.
type File struct {
	tenants []tenant
}

type tenant struct {
	slug, name      string
	allowedNetworks []string
	connections     map[string]catalog.Settings
	biSources       map[string]bi.Settings
	producers       []producers.Producer
	webhooks        []alert.Webhook
	assignments     []label.Rule
}

// Load reads a config file, and the variables and files that it refers to. It contacts nothing.
// Its error has a line of the form path:line: message for each mistake, and repeats no secret.
func Load(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return (&loader{path: path, dir: dir, lookupEnv: os.LookupEnv, readText: readText}).load(text)
}

const maxFileBytes = 4 << 20

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText reads UTF-8, or UTF-16 with a byte order mark. Its errors do not name the file.
func readText(path string) (_ string, err error) {
	defer func() {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	return lineEnds.Replace(string(text)), err
}

// loader reads one file. It goes on after a mistake, so that all are reported at once.
type loader struct {
	path, dir string
	lookupEnv func(name string) (string, bool)
	readText  func(path string) (string, error)

	mistakes []mistake
	// spent counts the values that were read, since anchors can make a short file stand for a huge one.
	spent int
}

type mistake struct {
	line    int
	message string
}

func (l *loader) load(text string) (*File, error) {
	file := &File{}
	if root := l.parse(text); root != nil {
		file.tenants = l.tenants(root)
	}
	if l.spent > maxValues {
		l.mistakes = []mistake{{1, fmt.Sprintf("with its anchors written out, the file has more than %d values", maxValues)}}
	}
	if len(l.mistakes) == 0 {
		return file, nil
	}
	// A mistake under an anchor is met at each use of it.
	slices.SortFunc(l.mistakes, func(a, b mistake) int { return cmp.Or(a.line-b.line, strings.Compare(a.message, b.message)) })
	var errs []error
	for _, m := range slices.Compact(l.mistakes) {
		errs = append(errs, fmt.Errorf("%s:%d: %s", l.path, m.line, m.message))
	}
	return nil, errors.Join(errs...)
}

func (l *loader) fail(line int, format string, args ...any) {
	l.mistakes = append(l.mistakes, mistake{line, fmt.Sprintf(format, args...)})
}

// check takes an error that is fit for users, or nil.
func (l *loader) check(line int, err error) {
	if err != nil {
		l.fail(line, "%v", err)
	}
}

const maxValues = 1_000_000

// afford reports whether that many more values may be read.
func (l *loader) afford(values int) bool {
	l.spent += values
	return l.spent <= maxValues
}

// resolve takes a relative path as relative to the config file.
func (l *loader) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.dir, path)
}
