package resolvers

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// A small request can name a large value many times: the validator reads a fragment again for each
// definition that reaches it, and gqlgen copies an argument for each field that it resolves.
const (
	maxWorkBytes = 4 << 20
	// Each of these may become an error, with suggestions.
	selectionBytes, literalBytes = 200, 32
	// maxNestedArgumentBytes holds below the root, where a list may repeat a field.
	maxNestedArgumentBytes = 4 << 10
	// uploadDiscount is for arguments that are nearly all long strings, which are not copied.
	uploadDiscount = 20
)

// checkDocument holds a document to its limits, counting each fragment and variable at each use.
func checkDocument(document *ast.QueryDocument, variables map[string]any) error {
	if len(document.Operations)+len(document.Fragments) > maxDefinitions {
		return exceeded("has more than %d operations and fragments", maxDefinitions)
	}
	w := documentWalk{document: document, inside: map[*ast.FragmentDefinition]bool{}}
	given := map[string]int{}
	for name, value := range variables {
		given[name] = sizeOfJSON(value)
	}
	for _, operation := range document.Operations {
		w.variables, w.rootFields = map[string]int{}, 0
		for _, variable := range operation.VariableDefinitions {
			w.variables[variable.Variable] = max(given[variable.Variable], w.sizeOf(variable.DefaultValue))
		}
		w.selections(operation.SelectionSet, 1)
		w.refuseIf(operation.Operation == ast.Mutation && w.rootFields > maxMutations, "has more than %d mutations in one operation", maxMutations)
	}
	// The validator also walks each fragment by itself. The selections of one that was spread count no more.
	w.variables = nil
	for _, fragment := range document.Fragments {
		if _, spread := w.inside[fragment]; spread {
			counted := w.count
			w.count = 0
			w.fragment(fragment, 1)
			w.count = counted
		} else {
			w.fragment(fragment, 1)
		}
	}
	return w.err
}

type documentWalk struct {
	document  *ast.QueryDocument
	variables map[string]int
	// inside has each fragment that was entered, and is true while the walk is inside it.
	inside map[*ast.FragmentDefinition]bool

	count, rootFields, bytes int
	err                      error
}

func (w *documentWalk) refuseIf(past bool, format string, limit int) {
	if past && w.err == nil {
		w.err = exceeded(format, limit)
	}
}

func (w *documentWalk) selections(set ast.SelectionSet, depth int) {
	for _, selection := range set {
		w.count++
		w.refuseIf(w.count > maxSelections, "has more than %d selections, counting a fragment at each spread", maxSelections)
		if w.err != nil {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			w.field(selection, depth)
		case *ast.InlineFragment:
			w.pay(len(selection.TypeCondition), selection.Directives)
			w.selections(selection.SelectionSet, depth)
		case *ast.FragmentSpread:
			w.pay(len(selection.Name), selection.Directives)
			w.fragment(w.document.Fragments.ForName(selection.Name), depth)
		}
	}
}

func (w *documentWalk) field(field *ast.Field, depth int) {
	if depth == 1 {
		w.rootFields++
	}
	size := w.sizeOfArguments(field.Arguments)
	uploads := slices.Contains([]string{"checkMigration", "checkStructure", "compareStructure", "checkDbt"}, field.Name)
	if uploads {
		size /= uploadDiscount
	}
	w.refuseIf(depth > maxDepth, "is nested more than %d deep", maxDepth)
	w.refuseIf(len(field.Alias) > maxAliasBytes, "has a name or an alias of more than %d characters", maxAliasBytes)
	w.refuseIf(depth > 1 && size > maxNestedArgumentBytes && field.Name != "analyzeSql" && field.Name != "checkSql" && !uploads, "has arguments of more than %d KiB below the root", maxNestedArgumentBytes>>10)
	w.pay(len(field.Name)+size, field.Directives)
	w.selections(field.SelectionSet, depth+1)
}

// fragment leaves an unknown one, or a cycle, for the validator to name.
func (w *documentWalk) fragment(fragment *ast.FragmentDefinition, depth int) {
	if fragment != nil && !w.inside[fragment] {
		w.inside[fragment] = true
		w.pay(0, fragment.Directives)
		w.selections(fragment.SelectionSet, depth)
		w.inside[fragment] = false
	}
}

func (w *documentWalk) pay(bytes int, directives ast.DirectiveList) {
	for _, directive := range directives {
		bytes += selectionBytes + len(directive.Name) + w.sizeOfArguments(directive.Arguments)
	}
	w.bytes += selectionBytes + bytes
	w.refuseIf(w.bytes > maxWorkBytes, "comes to more than %d MiB, counting each fragment and variable at each use", maxWorkBytes>>20)
}

func (w *documentWalk) sizeOfArguments(arguments ast.ArgumentList) (size int) {
	for _, argument := range arguments {
		size += len(argument.Name) + w.sizeOf(argument.Value)
	}
	return size
}

func (w *documentWalk) sizeOf(value *ast.Value) int {
	if value == nil {
		return 0
	}
	size := literalBytes + len(value.Raw)
	if value.Kind == ast.Variable {
		size += w.variables[value.Raw]
	}
	for _, child := range value.Children {
		size += len(child.Name) + w.sizeOf(child.Value)
	}
	return size
}

func sizeOfJSON(value any) int {
	size := 2
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for _, item := range value {
			size += sizeOfJSON(item)
		}
	case map[string]any:
		for key, item := range value {
			size += len(key) + sizeOfJSON(item)
		}
	}
	return size
}
