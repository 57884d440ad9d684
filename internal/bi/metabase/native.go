package metabase

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

var (
	tagPattern     = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)
	cardTagPattern = regexp.MustCompile(`^#(\d+)`)
)

// tagMark is a comment to sqlflow, which tells an [[optional clause]] from an array by the tag inside.
const tagMark = "{# {{ #}"

// native reads a stage of SQL.
func (u usage) native(s *stage, database int, passes bool) {
	place, known := u.pull.database(database)
	switch {
	case strings.TrimSpace(s.native.text) == "" && s.native.collection == "":
		u.Problem("it has no SQL")
		return
	case !known:
		u.Problem("database %d, which it reads, is deleted or hidden", database)
		return
	case place.Dialect.Traits().Documents:
		problem := "a " + place.Dialect.Traits().Title + " pipeline is not read, and may use any field or collection"
		u.Problem("%s", problem)
		if s.native.collection != "" {
			u.Doubt(bi.Origin{Database: place, Table: sources.TableID{Name: s.native.collection}}, "%s", problem)
		}
		return
	}
	t := &template{usage: u, dialect: place.Grammar(), tags: tagsByName(s.native.tags), cards: map[string]*card{}}
	sql := t.expand(s.native.text, nil)
	if len(t.cards) > 0 {
		t.useCards(sql, passes)
		sql = standInPattern.ReplaceAllStringFunc(sql, t.emptyResult)
	}
	from := bi.Origin{Database: place, SQL: u.Parse(place.Grammar(), sql)}
	u.Read(from)
	u.scripts[s] = from
}

// tagsByName takes a list, as from version 63, or a map.
func tagsByName(tags any) map[string]object {
	byName := map[string]object{}
	named, _ := tags.(object)
	for name, item := range named {
		byName[name], _ = item.(object)
	}
	for _, item := range list(tags) {
		tag, _ := item.(object)
		byName[text(tag["name"])] = tag
	}
	return byName
}

// template turns a native query into plain SQL. A tag that it leaves makes sqlflow doubt the rest.
type template struct {
	usage
	dialect sources.Dialect
	tags    map[string]object
	// cards are those that the SQL reads, by the name of the table that stands in for each.
	cards map[string]*card
	// added counts the bytes that tags have brought in.
	added int
}

// mayAdd bounds the SQL, in which a short tag can stand for a long text any number of times.
func (t *template) mayAdd(bytes int) bool {
	t.added += bytes
	if t.added > sqlflow.MaxSize {
		t.CutShort("its tags bring in too much SQL")
		return false
	}
	return t.Spend(bytes)
}

// expand takes the snippets that the SQL is within.
func (t *template) expand(sql string, within []*snippet) string {
	if len(sql) > sqlflow.MaxSize {
		return sql // Parse clips it.
	}
	return tagPattern.ReplaceAllStringFunc(sql, func(whole string) string {
		if filled := t.fill(tagPattern.FindStringSubmatch(whole)[1], within); filled != "" {
			return filled + tagMark
		}
		return whole
	})
}

// fill returns nothing for a tag whose SQL is not known.
func (t *template) fill(name string, within []*snippet) string {
	tag := t.tags[name]
	if match := cardTagPattern.FindStringSubmatch(name); match != nil {
		id, _ := strconv.Atoi(match[1])
		return t.standIn(cmp.Or(number(tag["card-id"]), id))
	}
	if wanted, ok := strings.CutPrefix(name, "snippet:"); ok {
		return t.snippet(strings.TrimSpace(wanted), within)
	}
	switch tag["type"] {
	case "number":
		return "1"
	case "text", "date", "boolean":
		return "'1'"
	case "dimension":
		return t.indirectly().mapped(tag, "1 = 1")
	case "temporal-unit":
		return t.mapped(tag, "null")
	case "table":
		return t.table(number(tag["table-id"]))
	}
	return ""
}

func (t *template) table(id int) string {
	from, ok := t.pull.table(id)
	switch {
	case !ok || !t.mayAdd(len(from.Table.Namespace)+len(from.Table.Name)):
		return ""
	case from.Table.Namespace == "":
		return t.dialect.Traits().Quote(from.Table.Name)
	}
	return t.dialect.Traits().Quote(from.Table.Namespace) + "." + t.dialect.Traits().Quote(from.Table.Name)
}

// mapped uses the field for which Metabase writes a tag's SQL, and returns sql if that field is known.
func (u usage) mapped(tag object, sql string) string {
	first, _ := operands(list(tag["dimension"]))
	if id := cmp.Or(number(tag["field-id"]), number(first)); id == 0 || u.field(scope{stage: &stage{}}, id) == nil {
		return ""
	}
	return sql
}

func (t *template) snippet(name string, within []*snippet) string {
	const maxDepth, sortSteps = 10, 8
	if t.exhausted() || !t.Spend(sortSteps*len(t.tags)) {
		return ""
	}
	var found *snippet
	for _, key := range slices.Sorted(maps.Keys(t.tags)) {
		if tag := t.tags[key]; found == nil && strings.TrimSpace(text(tag["snippet-name"])) == name {
			found = fetch(t.pull, t.pull.snippets, snippetResource, number(tag["snippet-id"]))
		}
	}
	if found == nil {
		t.Problem("the snippet %q is deleted or hidden", bi.Line(name))
		return ""
	}
	if slices.Contains(within, found) {
		return "" // All of a circle has been read by now.
	}
	if len(within) == maxDepth {
		t.CutShort("its snippets are nested too deeply")
		return ""
	}
	tags := tagsByName(found.Tags)
	if !t.mayAdd(len(found.Content) + len(tags) + len(list(found.Tags))) {
		return ""
	}
	for key, tag := range tags {
		if t.tags[key] == nil {
			t.tags[key] = tag
		}
	}
	return " " + t.expand(found.Content, append(within, found))
}

var standInPattern = regexp.MustCompile(`\(select \* from (metabase_question_\d+)\)`)

// standIn gives a card the shape of a subquery, as Metabase does.
func (t *template) standIn(id int) string {
	c := t.card(id)
	if c == nil {
		return ""
	}
	if len(c.Results) == 0 {
		t.Doubt(c.origin(), "the columns of question %d are not known until it has run", id)
		return ""
	}
	if !t.mayAddColumns(c) {
		return ""
	}
	name := fmt.Sprintf("metabase_question_%d", id)
	t.cards[name] = c
	return "(select * from " + name + ")"
}

func (t *template) mayAddColumns(c *card) bool {
	for _, result := range c.Results {
		for _, name := range result.names {
			if !t.mayAdd(len(name) + 1) {
				return false
			}
		}
	}
	return true
}

// useCards records which of the cards' columns the SQL uses, with the stand-ins as known tables.
func (t *template) useCards(sql string, passes bool) {
	columns := map[string][]string{}
	for name, c := range t.cards {
		columns[name] = c.columns()
	}
	analysis := t.pull.harvest.Resolve(t.Parse(t.dialect, sql), bi.Tables(columns))
	certain := map[*card]bool{}
	for _, read := range analysis.Reads {
		if read.Table != nil {
			certain[t.cards[read.Table.Name]] = read.Certain
		}
	}
	for _, flow := range analysis.Flows {
		if flow.From.Table == nil {
			continue
		}
		c, use := t.cards[flow.From.Table.Name], t.usage
		use.indirect = !flow.Direct
		if !flow.Star {
			use.input(scope{stage: &stage{card: c.ID}}, "", flow.FromField)
		} else if passes && flow.Direct {
			t.Read(c.origin()).PassesColumns = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.cards)) {
		if c := t.cards[name]; !certain[c] && analysis.Problem != "" {
			t.Doubt(c.origin(), "its SQL may use any column of question %d", c.ID)
		}
	}
}

func (c *card) columns() (names []string) {
	for _, result := range c.Results {
		names = append(names, result.names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// emptyResult replaces a stand-in with a query that has the card's columns and reads nothing.
func (t *template) emptyResult(standIn string) string {
	c := t.cards[standInPattern.FindStringSubmatch(standIn)[1]]
	if c == nil || !t.mayAddColumns(c) {
		return standIn
	}
	columns := c.columns()
	for i, name := range columns {
		columns[i] = "null as " + t.dialect.Traits().Quote(name)
	}
	return "(select " + strings.Join(columns, ", ") + ")"
}
