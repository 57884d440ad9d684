package artifact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schemagate/schemagate/internal/fault"
)

const (
	// MaxFileBytes bounds each of dbt's files.
	MaxFileBytes = 512 << 20
	// MaxUploadBytes bounds what is left of both once they are encoded again.
	MaxUploadBytes = 128 << 20
	// MaxNodes bounds a manifest's resources, tests included.
	MaxNodes = 200_000

	oldestManifest, newestManifest = 9, 12

	manifestFile, catalogFile = "manifest.json", "catalog.json"
)

// Target is what is read of a target folder. Its JSON form is what a gateway is sent.
type Target struct {
	Manifest *Manifest `json:"manifest"`
	// Catalog is nil where there is none.
	Catalog *Catalog `json:"catalog,omitempty"`
}

// ReadFolder reads a target folder, or the one that a manifest is in.
func ReadFolder(folder string) (*Target, error) {
	manifest := filepath.Join(folder, manifestFile)
	switch info, err := os.Stat(folder); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no folder %s: name dbt's target folder, which `dbt compile` makes", folder)
	case err == nil && !info.IsDir():
		manifest, folder = folder, filepath.Dir(folder)
	}
	t := &Target{Manifest: &Manifest{}, Catalog: &Catalog{}}
	var beside errgroup.Group
	beside.Go(func() error {
		return readFile(filepath.Join(folder, catalogFile), "catalog", t.Catalog, &t.Catalog.Metadata)
	})
	err := readFile(manifest, "manifest", t.Manifest, &t.Manifest.Metadata)
	catalogErr := beside.Wait()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noManifest(folder)
	} else if err != nil {
		return nil, err
	}
	if errors.Is(catalogErr, fs.ErrNotExist) {
		t.Catalog = nil
	} else if catalogErr != nil {
		return nil, catalogErr
	}
	return t, t.validate()
}

func noManifest(folder string) error {
	inner := filepath.Join(folder, "target")
	if _, err := os.Stat(filepath.Join(inner, manifestFile)); err == nil {
		return fmt.Errorf("there is no %s in %s: name its target folder, %s", manifestFile, folder, inner)
	}
	return fmt.Errorf("there is no %s in %s: name dbt's target folder, after `dbt compile` or `dbt docs generate`", manifestFile, folder)
}

func readFile(path, kind string, into any, metadata *Metadata) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() > MaxFileBytes {
		return fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(content, []byte(`{"`)) { // As dbt writes it, it needs no copy.
		content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	return decodeChecked(path, content, into, func() error { return metadata.check(path, kind) })
}

func decodeChecked(name string, content []byte, into any, check func() error) error {
	if !decode(content, into) {
		return explain(name, content, into, check)
	}
	return check()
}

// Decode reads the JSON form, in which the two files may be whole.
func Decode(content []byte) (*Target, error) {
	t := &Target{}
	if err := decodeChecked("the body", content, t, t.checkVersions); err != nil {
		return nil, err
	}
	return t, t.validate()
}

func (t *Target) checkVersions() error {
	if t.Manifest == nil {
		return fault.New(fault.BadUserInput, `the body must be {"manifest": …, "catalog": …}, of which the catalog may be left out`)
	}
	if err := t.Manifest.Metadata.check(manifestFile, "manifest"); err != nil || t.Catalog == nil {
		return err
	}
	return t.Catalog.Metadata.check(catalogFile, "catalog")
}

var schemaVersion = regexp.MustCompile(`/([a-z-]{1,40})/v(\d{1,4})(?:\.json|/)`)

func (m *Metadata) check(name, kind string) error {
	found := schemaVersion.FindStringSubmatch(m.SchemaVersion)
	if found == nil {
		return fault.New(fault.BadUserInput, "%s is not a dbt %s: it has no metadata.dbt_schema_version", name, kind)
	}
	switch version, _ := strconv.Atoi(found[2]); {
	case found[1] != kind:
		return fault.New(fault.BadUserInput, "%s is dbt's %s, and not its %s", name, found[1], kind)
	case kind == "catalog" && version != 1:
		return fault.New(fault.BadUserInput, "%s is a catalog v%d, and only v1 can be read", name, version)
	case kind == "manifest" && (version < oldestManifest || version > newestManifest):
		return fault.New(fault.BadUserInput, "%s is a manifest v%d, and only v%d to v%d can be read, which dbt writes since 1.5", name, version, oldestManifest, newestManifest)
	}
	return nil
}

func (t *Target) validate() error {
	m := t.Manifest
	if len(m.Nodes)+len(m.Sources)+len(m.Exposures)+len(m.Metrics)+len(m.SemanticModels)+len(m.SavedQueries)+len(m.Functions)+len(m.UnitTests)+len(m.Macros) > MaxNodes {
		return fault.New(fault.LimitExceeded, "%s has more than the limit of %d resources", manifestFile, MaxNodes)
	}
	tables, inSQL, compiled := len(m.Sources), 0, 0
	for _, n := range m.Nodes {
		switch {
		case n.ResourceType == "seed", n.Language == "python":
			tables++
		case n.ResourceType != "model" && n.ResourceType != "snapshot":
		case n.CompiledCode != "":
			compiled++
		default:
			inSQL++
		}
	}
	switch {
	case tables+inSQL+compiled == 0:
		return fault.New(fault.BadUserInput, "%s has no model, seed, snapshot or source", manifestFile)
	case inSQL > 0 && compiled == 0:
		return fault.New(fault.BadUserInput, "%s has no compiled SQL, as after `dbt parse`, `dbt ls` or `dbt test`: run `dbt compile` or `dbt docs generate` last", manifestFile)
	case t.Catalog != nil && len(t.Catalog.Nodes) > 0 && !t.catalogFits():
		return fault.New(fault.BadUserInput, "%s has none of the manifest's nodes, so it is of another project: run `dbt docs generate`, or delete it", catalogFile)
	}
	return nil
}

func (t *Target) catalogFits() bool {
	for id := range t.Catalog.Nodes {
		if _, known := t.Manifest.Nodes[id]; known {
			return true
		}
	}
	return false
}

// DropTests leaves out what an import has no use for.
func (t *Target) DropTests() {
	t.Manifest.UnitTests = nil
	maps.DeleteFunc(t.Manifest.Nodes, func(_ string, n Node) bool { return n.ResourceType == "test" })
}

// Encode gives the JSON form.
func (t *Target) Encode() ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(t)
	if encoded.Len() > MaxUploadBytes {
		return nil, fmt.Errorf("the project's SQL, columns and descriptions are larger than the limit of %d MiB", MaxUploadBytes>>20)
	}
	return encoded.Bytes(), err
}
