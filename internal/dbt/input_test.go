package dbt_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
)

// rewritten is the shop's folder, with one of its files changed.
func rewritten(t *testing.T, file string, change func([]byte) []byte) string {
	folder := shop().set("totals", "description", "Umsätze").folder(t)
	content, err := os.ReadFile(filepath.Join(folder, file))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, file), change(content), 0o600))
	return folder
}

func replacing(old, with string) func([]byte) []byte {
	return func(content []byte) []byte { return bytes.ReplaceAll(content, []byte(old), []byte(with)) }
}

func inUTF16(mark unicode.BOMPolicy) func([]byte) []byte {
	return func(content []byte) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().Bytes(content)
		return encoded
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	n := newTenant(t)
	for _, change := range []func([]byte) []byte{
		inUTF16(unicode.UseBOM), replacing(`,"`, ",\r\n\t\""), replacing("v12", "v10"), replacing("v12", "v11"),
		func(content []byte) []byte { return append([]byte("\xef\xbb\xbf"), content...) },
	} {
		contains(t, n.imports(filepath.Join(rewritten(t, "manifest.json", change), "manifest.json")), "Imported shop: 2 models")
		gatewaytest.Same(t, n.ask("dw.marts.totals", "documentation").Get("documentation").String(), "Umsätze")
	}
}

func TestBadInputNamesItsCauseAndChangesNothing(t *testing.T) {
	manifest := func(change func([]byte) []byte) string { return rewritten(t, "manifest.json", change) }
	becoming := func(text string) func([]byte) []byte { return func([]byte) []byte { return []byte(text) } }
	half := func(content []byte) []byte { return content[:len(content)/2] }
	whole, catalog := shop().files()
	large, root := shop().folder(t), t.TempDir()
	must(t, os.Truncate(filepath.Join(large, "manifest.json"), artifact.MaxFileBytes+1))
	must(t, os.Rename(shop().folder(t), filepath.Join(root, "target")))
	other := shop()
	other.columns["totals"] = []string{"id"}
	_, otherCatalog := other.set("totals", "package_name", "other").files()

	n := newTenant(t).with(shop())
	before := n.stored()
	for folder, want := range map[string]string{
		filepath.Join(root, "missing"):                      "there is no folder",
		t.TempDir():                                         "there is no manifest.json in",
		root:                                                "name its target folder, " + filepath.Join(root, "target"),
		large:                                               "manifest.json is larger than the limit of 512 MiB",
		writeFolder(t, catalog, whole):                      "manifest.json is dbt's catalog, and not its manifest",
		writeFolder(t, whole, whole):                        "catalog.json is dbt's manifest, and not its catalog",
		writeFolder(t, whole, otherCatalog):                 "catalog.json has none of the manifest's nodes",
		manifest(half):                                      "manifest.json is cut off after",
		rewritten(t, "catalog.json", half):                  "catalog.json is cut off after",
		manifest(becoming("")):                              "manifest.json is empty",
		manifest(becoming("<html>\n")):                      "manifest.json is not valid JSON at line 1",
		manifest(becoming(`{"name": "x"}`)):                 "is not a dbt manifest",
		manifest(becoming("[1]")):                           "is not a dbt manifest",
		manifest(becoming("\x1f\x8b\x08")):                  "manifest.json is compressed",
		manifest(inUTF16(unicode.IgnoreBOM)):                "save it as UTF-8",
		manifest(replacing("v12", "v8")):                    "is a manifest v8, and only v9 to v12 can be read",
		manifest(replacing("v12", "v13")):                   "is a manifest v13",
		manifest(replacing("compiled_code", "other")):       "has no compiled SQL",
		manifest(replacing(`"schema":"raw"`, `"schema":7`)): "sources.schema has the wrong JSON type",
		manifest(becoming(strings.Repeat("[", 1<<20))):      "nested deeper than the limit",
		newDraft().folder(t):                                "has no model, seed, snapshot or source",
		shop().set("totals", "alias", strings.Repeat("x", 9999)).folder(t): "has a name of more than",
	} {
		for _, command := range [][]string{{"import", "dbt"}, {"check", "--dbt"}} {
			code, output := n.run(n.Key, append(command, folder, "--namespace", warehouse)...)
			gatewaytest.Same(t, code, 2)
			contains(t, output, want)
		}
	}
	for want, args := range map[string][]string{
		"either --connection NAME or --namespace NAMESPACE": {},
		`there is no connection "dw"`:                       {"--connection", "dw"},
		"give an address with --namespace":                  {"--connection", warehouse},
	} {
		_, output := n.run(n.Key, append([]string{"import", "dbt", shop().folder(t)}, args...)...)
		contains(t, output, want)
	}
	for want, body := range map[string]any{"the body is cut off": `{"manifest": {`, "the body must be": whole, "is dbt's catalog": object{"manifest": catalog}} {
		reply := n.Do(http.MethodPost, "/api/v1/dbt?namespace=bigquery", body)
		gatewaytest.Same(t, reply.Status, http.StatusBadRequest)
		contains(t, reply.Get("message").String(), want)
	}
	gatewaytest.Same(t, n.stored(), before)
}

func TestACycleEnds(t *testing.T) {
	d := newDraft().model("one", "select * from {other}").model("other", "select * from {one}").
		add("metric", "round", "raw_code", "{round}{one}").exposure("board", "round")
	n := newTenant(t).with(d)
	same(t, n.parents("dw.marts.one", ""), "other")
	same(t, n.findings(d))
}
