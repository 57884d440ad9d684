package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxMappingBytes = 1 << 20
	// maxMappingBrackets bounds nesting, on which the parser's work grows with the square.
	maxMappingBrackets = 5000
)

var foreignLine = regexp.MustCompile("(?m)^(```|//)")

// spelledName keeps a name as it is written, where YAML would make a number of 007 or a flag of true.
type spelledName string

func (n *spelledName) UnmarshalYAML(node ast.Node) error {
	if _, ok := node.(ast.ScalarNode); !ok {
		return &yaml.SyntaxError{Message: "a name must be a plain text", Token: node.GetToken()}
	}
	*n = spelledName(node.GetToken().Value)
	return nil
}

// spelledNames reads its own elements, since the decoder would pass over one that is spelled null.
type spelledNames []spelledName

func (l *spelledNames) UnmarshalYAML(node ast.Node) error {
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		return &yaml.SyntaxError{Message: "a table's fields must be a list", Token: node.GetToken()}
	}
	*l = make(spelledNames, len(list.Values))
	for i, item := range list.Values {
		if err := (*l)[i].UnmarshalYAML(item); err != nil {
			return err
		}
	}
	return nil
}

type spelledMapping map[spelledName]map[spelledName]spelledNames

// parseMappingFile reads JSON or YAML: a mapping itself, or any payload with one mappedFields in it.
func parseMappingFile(content []byte) (spelledMapping, error) {
	text, err := io.ReadAll(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxMappingBrackets {
		return nil, fmt.Errorf("it has more than %d lists and objects", maxMappingBrackets)
	}
	if at := foreignLine.FindIndex(text); at != nil {
		return nil, fmt.Errorf("line %d: a Markdown fence or a // comment is neither JSON nor YAML: remove it", 1+bytes.Count(text[:at[0]], []byte("\n")))
	}
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		return nil, withoutSource(err)
	}
	documents := slices.DeleteFunc(file.Docs, func(document *ast.DocumentNode) bool { return document.Body == nil })
	if len(documents) != 1 {
		return nil, fmt.Errorf("it must hold one mapping, and holds %s", plural(len(documents), "document"))
	}
	body, found := documents[0].Body, 0
	for _, node := range ast.Filter(ast.MappingValueType, body) {
		if entry := node.(*ast.MappingValueNode); entry.Key.GetToken().Value == "mappedFields" {
			body, found = entry.Value, found+1
		}
	}
	if found > 1 {
		return nil, fmt.Errorf("it holds mappedFields %d times: check one job at a time", found)
	}
	var mapping spelledMapping
	if err := yaml.NodeToValue(body, &mapping); err != nil {
		return nil, fmt.Errorf("%w; a mapping is {source: {table: [field]}}", withoutSource(err))
	}
	for _, tables := range mapping {
		for table, fields := range tables {
			tables[table] = append(spelledNames{}, fields...)
		}
	}
	return mapping, nil
}

// withoutSource leaves out the lines that the library quotes, since a payload may hold credentials.
func withoutSource(err error) error {
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return fmt.Errorf("line %d: %s", located.GetToken().Position.Line, located.GetMessage())
	}
	return err
}
