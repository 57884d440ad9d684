package artifact

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The types here find the columns that a project names outside its compiled SQL. Each keeps only the names,
// as a list of strings, and takes such a list back.

// Columns are those of a setting such as unique_key, partition_by or indexes.
type Columns []string

// UnmarshalJSON takes any value.
func (c *Columns) UnmarshalJSON(data []byte) error {
	return decodeAny(data, c.add)
}

func (c *Columns) add(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			c.add(item)
		}
	case map[string]any:
		for _, key := range []string{"field", "columns", "partitioning", "partitioned_by", "sorted_by"} {
			c.add(value[key])
		}
	case string:
		if strings.HasPrefix(strings.ToLower(value), "array[") { // Trino's are in literals.
			value = strings.ReplaceAll(value, "'", " ")
		}
		if strings.ContainsAny(value, "([,|") {
			*c = append(*c, namesIn(value)...)
		} else if value != "" {
			*c = append(*c, strings.Trim(value, quotes))
		}
	}
}

var ownTable = regexp.MustCompile(`\bthis\b`)

// Hooks are the words of those hooks that act on the node's own table.
type Hooks []string

// UnmarshalJSON takes any value.
func (h *Hooks) UnmarshalJSON(data []byte) error {
	return eachObject(data, (*[]string)(h), func(hook map[string]any) []string {
		sql, _ := hook["sql"].(string)
		if ownTable.MatchString(sql) {
			return namesIn(sql)
		}
		return nil
	})
}

// Rows are the columns of a unit test's fixture. One that is written in SQL has none.
type Rows []string

// UnmarshalJSON takes any value.
func (r *Rows) UnmarshalJSON(data []byte) error {
	return eachObject(data, (*[]string)(r), func(row map[string]any) []string { return slices.Collect(maps.Keys(row)) })
}

func eachObject(data []byte, names *[]string, namesOf func(map[string]any) []string) error {
	return decodeAny(data, func(value any) {
		list, _ := value.([]any)
		for _, item := range list {
			switch item := item.(type) {
			case string:
				*names = append(*names, item)
			case map[string]any:
				*names = append(*names, namesOf(item)...)
			}
		}
		slices.Sort(*names)
		*names = slices.Compact(*names)
	})
}

// Branches are the words of a model's `{% if is_incremental() %}` and `{% if target.… %}` blocks.
// What is compiled for a pull request, or for a first run, lacks SQL that production runs.
type Branches []string

// UnmarshalJSON takes the raw code.
func (b *Branches) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return (*Words)(b).UnmarshalJSON(data)
	}
	if !bytes.Contains(data, []byte("is_incremental")) && !bytes.Contains(data, []byte("target.")) {
		return nil
	}
	var code string
	err := json.Unmarshal(data, &code)
	*b = namesIn(withoutOwnColumns(branchesOf(code)))
	return err
}

var (
	condition  = regexp.MustCompile(`(?s)\{%[-+]?\s*(if|elif|endif)\b(.*?)%\}`)
	dependsOn  = regexp.MustCompile(`is_incremental|\btarget\.`)
	fromItself = regexp.MustCompile(`(?i)\bselect\b|\bfrom\s*\{\{-?\s*this\s*-?\}\}`)
)

func branchesOf(code string) string {
	var text strings.Builder
	// inside is the depth of the outermost block that counts, or 0.
	depth, inside, last := 0, 0, 0
	for _, at := range condition.FindAllStringSubmatchIndex(code, -1) {
		if inside > 0 {
			text.WriteString(code[last:at[0]] + "\n")
		}
		last = at[1]
		switch code[at[2]:at[3]] {
		case "if":
			depth++
		case "endif":
			if depth == inside {
				inside = 0
			}
			depth--
		}
		if inside == 0 && dependsOn.MatchString(code[at[4]:at[5]]) {
			inside = depth
		}
	}
	return text.String()
}

// withoutOwnColumns cuts each `select max(day) from {{ this }}`, which names no column of a parent.
func withoutOwnColumns(sql string) string {
	var kept strings.Builder
	copied, selectAt := 0, -1
	for _, at := range fromItself.FindAllStringIndex(sql, -1) {
		if strings.EqualFold(sql[at[0]:at[1]], "select") {
			selectAt = at[0]
		} else if selectAt >= copied {
			kept.WriteString(sql[copied:selectAt])
			copied = at[1]
		}
	}
	return kept.String() + sql[copied:]
}

const quotes = "\"`"

var (
	// A macro's arguments are strings, and often columns, so Jinja is matched whole.
	unnamedText = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{#.*?#\}|'[^']*'|--[^\n]*|/\*.*?\*/`)
	dbtCall     = regexp.MustCompile(`\b(?:ref|source|var|env_var)\s*\([^)]*\)`)
	quotedName  = regexp.MustCompile("\"[^\"\n]+\"|`[^`\n]+`")
	bareName    = regexp.MustCompile(`[\pL\pN_$]+(?:\s*\()?`)
)

// namesIn lists the words of SQL with Jinja that are no function, literal or comment.
func namesIn(sql string) (names []string) {
	sql = unnamedText.ReplaceAllStringFunc(sql, func(text string) string {
		if strings.HasPrefix(text, "{{") {
			return dbtCall.ReplaceAllString(text, " ")
		}
		return " "
	})
	for _, name := range slices.Concat(quotedName.FindAllString(sql, -1), bareName.FindAllString(sql, -1)) {
		if !strings.HasSuffix(name, "(") {
			names = append(names, strings.Trim(name, quotes))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// decodeAny passes over an empty value, as most settings are.
func decodeAny(data []byte, take func(any)) error {
	if text := string(data); text == "null" || text == "[]" {
		return nil
	}
	var value any
	err := json.Unmarshal(data, &value)
	take(value)
	return err
}
