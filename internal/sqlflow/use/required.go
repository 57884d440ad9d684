package use

import (
	"regexp"

	"github.com/schemagate/schemagate/sources/object"
)

var notNull = regexp.MustCompile(`(?i)^\(*(\w+|"[^"]+"|\x60[^\x60]+\x60) IS NOT NULL\)*$`)

// ForbidsNull reports whether a check says only that its column is not null. New rows are held to it even while it is NOT VALID.
func ForbidsNull(c *object.Constraint) bool {
	return c.Kind == object.Check && !c.Disabled && notNull.MatchString(c.Expression.Text)
}
