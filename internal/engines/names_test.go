package engines_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/engines"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

// mayNameEngines are the places, besides the engines' folders and the tests' helpers.
var mayNameEngines = []string{
	"internal/engines/", "sources/dialect.go", "sources/syntax/", // the lists
	"internal/sqlflow/internal/postgres/",                                           // that family's grammar
	"internal/gate/frontends.go", "internal/gate/mysql/", "internal/gate/postgres/", // those engines' DDL, and the list of them
	"internal/store/", "internal/demo/", // databases of our own
	"internal/lineage/openlineage/credentials.go", // passwords in JDBC's URLs
	"sources/dburl/", // how each engine's own clients spell an address
	"internal/testserver/", "internal/bench/", "graph/generated.go", "web/",
}

func TestCodeAsksADialectAndNamesNoEngine(t *testing.T) {
	allowed, constants := slices.Clone(mayNameEngines), map[string]bool{}
	for _, driver := range engines.Drivers() {
		name := strings.ReplaceAll(driver.Dialect().Traits().Title, " ", "")
		constants[name] = true
	}
	module, files, read := os.DirFS("../.."), token.NewFileSet(), 0
	dialects, err := fs.Glob(module, "sources/*/dialect.go")
	testserver.Must(t, err)
	for _, file := range dialects {
		allowed = append(allowed, path.Dir(file)+"/")
	}
	testserver.Must(t, fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(allowed, name+"/") || strings.HasSuffix(name, "test") || name != "." && name[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || slices.Contains(allowed, name):
			return nil
		}
		file, err := parser.ParseFile(files, "../../"+name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		read++
		ast.Inspect(file, func(node ast.Node) bool {
			named, deeper := namesEngine(node, constants)
			if named {
				t.Errorf("%s names an engine: ask the dialect's Traits for what is meant", files.Position(node.Pos()))
			}
			return deeper
		})
		return nil
	}))
	if read < 100 {
		t.Fatalf("only %d files were read", read)
	}
}

func namesEngine(node ast.Node, constants map[string]bool) (named, deeper bool) {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		qualifier, isName := node.X.(*ast.Ident)
		return isName && qualifier.Name == "sources" && constants[node.Sel.Name], !isName
	case *ast.Ident:
		return constants[node.Name], false
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value)
		_, named = sources.AnyDialectOf(text)
	}
	return named, true
}
