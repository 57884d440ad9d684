package schemadoc_test

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/schemadoc"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

var update = flag.Bool("update", false, "Rewrite the expected files. Then view them with a GFM renderer and with Mermaid.")

// awkward has each text as a field's name, type and comment, and as a table's name and comment, with a key to the first table.
func awkward(t *testing.T) sources.Structure {
	var texts []string
	encoded, err := os.ReadFile("testdata/awkward.json")
	if err == nil {
		err = json.Unmarshal(encoded, &texts)
	}
	if err != nil {
		t.Fatal(err)
	}
	all := sources.Table{TableID: sources.TableID{Name: "all"}, Kind: sources.KindTable}
	all.Fields = []sources.Field{{Name: "lr", Type: "direction"}}
	var structure sources.Structure
	for _, text := range texts {
		all.Fields = append(all.Fields, sources.Field{Name: text, Type: text, Comment: text, Nullable: true})
		structure.Tables = append(structure.Tables, sources.Table{
			TableID: sources.TableID{Name: text}, Kind: sources.KindTable, Comment: text, Fields: []sources.Field{{Name: text, Type: "int"}},
			ForeignKeys: []sources.ForeignKey{{Fields: []string{text}, Target: all.TableID, TargetFields: []string{text}}},
		})
	}
	structure.Objects = []sources.Object{object.DataTypes.Object(object.DataType{Name: "a|b", Kind: object.Enum, Labels: texts, Comment: "<b>"})}
	structure.Tables = append(structure.Tables, all)
	return structure
}

// The expected files were rendered with cmark-gfm, markdown-it, marked and Mermaid, which showed every text as it is.
func TestUsersTextStaysText(t *testing.T) {
	structure := awkward(t)
	for range 2 {
		document := schemadoc.New(sources.NewSnapshot(structure, time.Now()), nil)
		for path, got := range map[string]string{"testdata/awkward.md": document.Markdown(), "testdata/awkward.mmd": document.Mermaid()} {
			if *update {
				_ = os.WriteFile(path, []byte(got), 0o644)
			}
			want, _ := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s: %s", path, diff)
			}
		}
		slices.Reverse(structure.Tables) // The order of a read is nothing to go by.
	}
}
