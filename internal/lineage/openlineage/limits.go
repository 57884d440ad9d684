package openlineage

import (
	"strings"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// The limits on one event.
const (
	MaxDatasets = 10_000
	// MaxFields counts the fields of its schemas and the pairs of its column lineage.
	MaxFields = 200_000
	// A type or a description is cut to this length.
	maxTextBytes = 2048
	// A dataset's documentation is cut to this one.
	maxDocumentationBytes = 64 << 10
)

// An event can expand, as when each nested field repeats the names of its parents. What it becomes,
// in memory or in the store, is held to a multiple of what was sent.
const (
	maxExpansion = 7
	// spareBytes is what the events of one request may take beyond that, together.
	spareBytes    = 2 << 20
	maxEventBytes = 36 << 20
	// entryBytes is the size in memory of a field, which is the largest entry of any list.
	entryBytes = 88
)

func (d *decoder) spend(bytes int) {
	if d.err != nil {
		return
	}
	d.bytesLeft -= bytes
	if d.bytesLeft < 0 {
		d.fail(fault.LimitExceeded, "the event expands to more than %d times its size, or to more than %d MiB: nest its fields less deeply, or shorten their names",
			maxExpansion, maxEventBytes>>20)
	}
}

// keep charges for text as the store will hold it, where JSON spells some characters with six.
func (d *decoder) keep(text string) string {
	size := len(text)
	for _, c := range []byte(text) {
		if c < ' ' || c == '<' || c == '>' || c == '&' {
			size += 5
		}
	}
	d.spend(size)
	return text
}

func (d *decoder) countField() {
	d.fieldsLeft--
	if d.fieldsLeft < 0 {
		d.fail(fault.LimitExceeded, "name is past the limit of %d fields in one event", MaxFields)
	}
}

func (d *decoder) checkName(path, key, text string) string {
	switch {
	case strings.TrimSpace(text) == "":
		d.fail(fault.BadUserInput, "%s%s is required", path, key)
	case len(text) > sources.MaxNameBytes:
		d.fail(fault.LimitExceeded, "%s%s is longer than %d bytes", path, key, sources.MaxNameBytes)
	case strings.ContainsRune(text, 0):
		d.fail(fault.BadUserInput, "%s%s contains a NUL character", path, key)
	}
	return d.keep(text)
}

// prose is the start of a type, a description or an owner.
func (d *decoder) prose(text string) string { return d.proseUpTo(maxTextBytes, text) }

func (d *decoder) proseUpTo(bytes int, text string) string {
	if len(text) > bytes {
		text = strings.ToValidUTF8(text[:bytes], "")
	}
	return d.keep(WithoutSecrets(text))
}
