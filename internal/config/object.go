package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// object reads the keys of one mapping. A key that is absent or mistaken reads as the zero value.
// No message repeats a value, which may be a secret in the wrong place.
type object struct {
	*loader
	*node
	// what names it in messages, such as "a connection".
	what string
	// earlier is how many mistakes there were before it.
	earlier int
	// meant holds the keys that unknown ones were taken for.
	meant []string
}

// object returns nil for a node that is no mapping.
func (l *loader) object(n *node, what string, keys ...string) *object {
	if n.shape != mapping {
		if n.shape != broken {
			l.fail(n.line, "%s must be a set of keys, such as %s: …, and this is %s", what, keys[0], n.shape)
		}
		return nil
	}
	if !l.afford(1 + len(n.keys)) {
		return nil
	}
	o := &object{loader: l, node: n, what: what, earlier: len(l.mistakes)}
	for key, value := range n.keys {
		if !slices.Contains(keys, key) && !strings.HasPrefix(key, "x-") {
			o.refuseKey(key, value.line, keys)
		}
	}
	return o
}

// synonyms are other tools' words for our keys.
var synonyms = map[string]string{
	"username": "user", "hostname": "host", "db": "database", "dbname": "database", "type": "engine", "driver": "engine",
	"sslmode": "tls", "ssl": "tls", "cron": "schedule", "schedule": "pull", "password": "secret", "sources": "connections",
}

func (o *object) refuseKey(key string, line int, keys []string) {
	suggestions := sources.Suggest(key, slices.Values(keys))
	if synonym := synonyms[strings.ToLower(key)]; slices.Contains(keys, synonym) {
		suggestions = []string{synonym}
	}
	hint := "; its keys are " + strings.Join(keys, ", ")
	if len(suggestions) > 0 {
		hint, o.meant = sources.DidYouMean(suggestions), append(o.meant, suggestions[0])
	} else if strings.Contains(key, ":") {
		hint = "; put a plain space after its colon"
	}
	o.fail(line, "%s is unknown in %s%s", describeKey(key), o.what, hint)
}

var plainKey = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]{0,23}$`)

// describeKey names only what looks like a key: password:hunter2, without its space, is one too.
func describeKey(key string) string {
	if plainKey.MatchString(key) {
		return "the key " + strconv.Quote(key)
	}
	return "this key"
}

// sound reports whether no mistake has been found in the object.
func (o *object) sound() bool { return len(o.mistakes) == o.earlier && !o.flawed }

// lineOf is the key's line, or the object's where it is absent.
func (o *object) lineOf(key string) int {
	if value, ok := o.keys[key]; ok {
		return value.line
	}
	return o.line
}

// get returns nil for a key that is absent, empty or already reported.
func (o *object) get(key string) *node {
	value := o.keys[key].node
	if value == nil || value.shape == nothing || value.shape == broken {
		return nil
	}
	return value
}

func (o *object) require(keys ...string) {
	for _, key := range keys {
		value := o.keys[key].node
		blank := value == nil || value.shape == scalar && strings.TrimSpace(value.text) == ""
		if blank && !slices.Contains(o.meant, key) {
			o.fail(o.lineOf(key), "%s needs %s", o.what, key)
		}
	}
}

func (o *object) text(key string) string {
	value := o.keys[key].node
	if value == nil {
		return ""
	}
	return o.textOf(value, key)
}

var placeholder = regexp.MustCompile(`\$\{\w+(:?-.*)?\}|^\$[A-Z_][A-Z0-9_]*$`)

func (l *loader) textOf(value *node, key string) string {
	text := strings.TrimSpace(value.text)
	switch first, _ := utf8.DecodeRuneInString(text); {
	case value.shape == broken || !l.afford(len(text)/64):
	case value.shape == nothing:
		l.fail(value.line, "%s has no value; give it one, in quotes if it starts with #, or remove it", key)
	case value.shape != scalar:
		l.fail(value.line, "%s must be a single value, and this is %s", key, value.shape)
	case placeholder.MatchString(text):
		l.fail(value.line, "variables are not expanded in %s; host, port, database, user and secrets take {env: NAME}", key)
	case strings.ContainsRune("“”‘’„", first):
		l.fail(value.line, "%s is in typographic quotes; use \" or '", key)
	default:
		return text
	}
	return ""
}

// items reads a list of mappings.
func (o *object) items(key string) []*node {
	value := o.get(key)
	if value == nil || !o.afford(len(value.items)) {
		return nil
	}
	if value.shape != list {
		o.fail(o.lineOf(key), "%s must be a list, in which each item starts with -", key)
	}
	return value.items
}

// texts reads a list, or a single value as a list of one. Each must pass check.
func (o *object) texts(key string, check func(string) error) (texts []string) {
	value := o.get(key)
	if value == nil || !o.afford(len(value.items)) {
		return nil
	}
	items := value.items
	if value.shape == scalar && strings.ContainsAny(strings.TrimSpace(value.text), ", \n") || value.shape == mapping {
		o.fail(o.lineOf(key), "%s must be a list, as in [a, b]", key)
	} else if value.shape == scalar {
		items = []*node{value}
	}
	for _, item := range items {
		before := len(o.mistakes)
		if text := o.textOf(item, "an item of "+key); len(o.mistakes) == before && item.shape != broken {
			o.check(item.line, check(text))
			texts = append(texts, text)
		}
	}
	return texts
}

func (o *object) number(key string) int { return o.toNumber(key, o.text(key)) }

func (o *object) toNumber(key, text string) int {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil && text != "" {
		o.fail(o.lineOf(key), "%s must be a whole number, in digits alone", key)
		return 0
	}
	return int(number)
}

func (o *object) boolean(key string) bool {
	switch strings.ToLower(o.text(key)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
	default:
		o.fail(o.lineOf(key), "%s must be true or false", key)
	}
	return false
}

func (o *object) duration(key string) time.Duration {
	text := o.text(key)
	span, err := schedule.ParseDuration(text)
	if err != nil && text != "" {
		o.fail(o.lineOf(key), "%s must be a span such as 90s, 15m, 24h or 7d", key)
	}
	return span
}

// name reads the key that identifies an item of a list. taken holds the lines of those before it.
func (o *object) name(key string, check func(string) error, taken map[string]int) string {
	o.require(key)
	name := o.text(key)
	if name == "" {
		return ""
	}
	if err := check(name); err != nil {
		o.check(o.lineOf(key), err)
	} else if first, repeated := taken[name]; repeated {
		o.fail(o.lineOf(key), "there is already %s with the %s %q, on line %d", o.what, key, name, first)
	} else {
		taken[name] = o.lineOf(key)
	}
	return name
}
