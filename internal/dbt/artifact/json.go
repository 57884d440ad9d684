package artifact

import (
	"bytes"
	"encoding/json"
	"errors"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/schemagate/schemagate/internal/fault"
)

// maxDepth is far beyond any manifest's.
const maxDepth = 1000

// decode gives strings that are parts of the content. With the standard library, decoding is a fifth of an import.
func decode(content []byte, into any) bool {
	if deepest, _ := nesting(content); deepest > maxDepth {
		return false
	}
	rest, err := fastjson.Parse(content, into, fastjson.ZeroCopy|fastjson.DontMatchCaseInsensitiveStructFields)
	return err == nil && len(rest) == 0
}

// nesting says how deep the content goes, and how many objects and lists are open at its end.
func nesting(content []byte) (deepest, open int) {
	for i := 0; i < len(content); i++ {
		switch content[i] {
		case '{', '[':
			open++
			deepest = max(deepest, open)
		case '}', ']':
			open--
		case '"':
			for i++; i < len(content) && content[i] != '"'; i++ {
				if content[i] == '\\' {
					i++
				}
			}
		}
	}
	return deepest, open
}

// explain says why content could not be decoded, without repeating it. Where only a value is of the wrong
// type, the rest is decoded, and check is asked first: another version, or another file, explains that.
func explain(name string, content []byte, into any, check func() error) error {
	err := json.Unmarshal(content, into)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch deepest, open := nesting(content); {
	case len(bytes.TrimSpace(content)) == 0:
		return fault.New(fault.BadUserInput, "%s is empty", name)
	case bytes.HasPrefix(content, []byte{0x1f, 0x8b}), bytes.HasPrefix(content, []byte("PK")):
		return fault.New(fault.BadUserInput, "%s is compressed: unpack it", name)
	case bytes.IndexByte(content[:min(len(content), 4)], 0) >= 0:
		return fault.New(fault.BadUserInput, "%s holds NUL bytes: save it as UTF-8", name)
	case deepest > maxDepth:
		return fault.New(fault.LimitExceeded, "%s is nested deeper than the limit of %d levels", name, maxDepth)
	case isSyntax && open > 0 && syntax.Offset >= int64(len(bytes.TrimRight(content, "\x00 \t\r\n"))):
		return fault.New(fault.BadUserInput, "%s is cut off after %d bytes: dbt may still have been writing it, or its download failed", name, len(content))
	case isSyntax:
		return fault.New(fault.BadUserInput, "%s is not valid JSON at line %d, byte %d", name, 1+bytes.Count(content[:syntax.Offset], []byte("\n")), syntax.Offset)
	}
	if err := check(); err != nil {
		return err
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.New(fault.BadUserInput, "%s is not as dbt writes it: %s has the wrong JSON type, near byte %d", name, mismatch.Field, mismatch.Offset)
	}
	return fault.New(fault.BadUserInput, "%s is not as dbt writes it", name)
}

// Footprint is the most memory that decoding takes. Two bytes can make a whole node.
func Footprint(content []byte) int {
	const bytesPerObject, bytesPerElement = 400, 48
	return len(content) + bytesPerObject*bytes.Count(content, []byte("{")) + bytesPerElement*bytes.Count(content, []byte(","))
}
