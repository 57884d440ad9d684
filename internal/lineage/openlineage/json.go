package openlineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
)

// decoder walks JSON in place, so that each part is counted before anything is allocated for it, and
// the parts that are not read cost nothing. It keeps the first problem.
type decoder struct {
	err *fault.Error
	// fieldsLeft and bytesLeft are what remains of the event's limits.
	fieldsLeft, bytesLeft int
	// subqueries has the reduced name of each that the event has sent so far.
	subqueries map[asset.DatasetID]asset.DatasetID
}

func (d *decoder) fail(code fault.Code, format string, args ...any) {
	if d.err == nil {
		d.err = &fault.Error{Code: code, Message: fmt.Sprintf(format, args...)}
	}
}

// failedIn puts a path before the problem's message. Paths are built only then, from the inside out.
func (d *decoder) failedIn(path string) {
	if d.bytesLeft < 0 {
		return // That concerns the whole event.
	}
	separator := "."
	if strings.HasPrefix(d.err.Message, "must ") {
		separator = " "
	}
	d.err.Message = path + separator + d.err.Message
}

// object holds the members of a JSON object that are read. One that is missing or null is empty.
type object struct {
	d *decoder
	// path is empty for the event and for an element of a list, and else ends in a dot.
	path string
	keys []string
	// values are the members' JSON, in the order of keys.
	values [8]string
}

// object finds the keys in one pass.
func (d *decoder) object(path string, value gjson.Result, keys ...string) object {
	o := object{d: d, path: path, keys: keys}
	d.eachMember(path, value, func(key string, member gjson.Result) {
		if i := slices.IndexFunc(keys, func(wanted string) bool { return strings.EqualFold(wanted, key) }); i >= 0 {
			o.values[i] = member.Raw
		}
	})
	return o
}

func (d *decoder) eachMember(path string, value gjson.Result, visit func(key string, member gjson.Result)) {
	if value.Type == gjson.Null || d.err != nil {
		return
	}
	if !value.IsObject() {
		d.fail(fault.BadUserInput, "%s", strings.TrimSpace(strings.TrimSuffix(path, ".")+" must be an object"))
		return
	}
	value.ForEach(func(key, member gjson.Result) bool {
		visit(key.Str, member)
		return d.err == nil
	})
}

func (o *object) get(key string) gjson.Result {
	return gjson.Parse(o.values[slices.Index(o.keys, key)])
}

func (o *object) has(key string) bool {
	raw := o.values[slices.Index(o.keys, key)]
	return raw != "" && raw != "null"
}

func (o *object) object(key string, keys ...string) *object {
	return new(o.d.object(o.path+key+".", o.get(key), keys...))
}

func (o *object) text(key string) string {
	value := o.get(key)
	if value.Type != gjson.String && value.Type != gjson.Null {
		o.d.fail(fault.BadUserInput, "%s%s must be a string", o.path, key)
	}
	return validText(value.Str)
}

func validText(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

func (o *object) flag(key string) bool {
	value := o.get(key)
	if !value.IsBool() && value.Type != gjson.Null {
		o.d.fail(fault.BadUserInput, "%s%s must be true or false", o.path, key)
	}
	return value.Type == gjson.True
}

// length stops counting at limit+1.
func (o *object) length(key string, limit int) (n int) {
	if !o.has(key) {
		return 0
	}
	o.get(key).ForEach(func(_, _ gjson.Result) bool {
		n++
		return n <= limit
	})
	return n
}

// each visits the objects of a list, and stops at the first problem.
func (o *object) each(key string, keys []string, visit func(*object)) {
	d, list := o.d, o.get(key)
	if list.Type == gjson.Null || d.err != nil {
		return
	}
	if !list.IsArray() {
		d.fail(fault.BadUserInput, "%s%s must be an array", o.path, key)
		return
	}
	var element object
	list.ForEach(func(index, value gjson.Result) bool {
		element = d.object("", value, keys...)
		if d.err == nil {
			visit(&element)
		}
		if d.err != nil {
			d.failedIn(fmt.Sprintf("%s%s[%d]", o.path, key, index.Int()))
		}
		return d.err == nil
	})
}

// eachField visits, for each member of "fields", the objects of its list.
func (o *object) eachField(list string, keys []string, visit func(field string, element *object)) {
	d, lists := o.d, []string{list}
	d.eachMember(o.path+"fields.", o.get("fields"), func(field string, value gjson.Result) {
		d.spend(entryBytes)
		field = validText(field)
		d.checkName(o.path, "fields has a key that", cmp.Or(field, "may be empty"))
		if d.err != nil {
			return
		}
		member := d.object("", value, lists...)
		member.each(list, keys, func(element *object) { visit(field, element) })
		if d.err != nil {
			d.failedIn(fmt.Sprintf("%sfields.%.100s", o.path, field))
		}
	})
}
