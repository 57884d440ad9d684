// Package graph is gqlgen's output for schema.graphqls, with the scalars and the few types that
// exist only in the API.
package graph

import (
	"encoding/json"
	"io"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
)

// MarshalDuration writes the Duration scalar.
func MarshalDuration(span time.Duration) graphql.Marshaler {
	return graphql.MarshalString(schedule.FormatDuration(span))
}

// UnmarshalDuration reads the Duration scalar. Null is the zero span, which stands for none.
func UnmarshalDuration(value any) (time.Duration, error) {
	if value == nil {
		return 0, nil
	}
	text, _ := graphql.UnmarshalString(value)
	span, err := schedule.ParseDuration(text)
	if err != nil {
		return 0, fault.New(fault.BadUserInput, "%v", err)
	}
	return span, nil
}

// MappedFields is the scalar of that name. It takes any JSON, so that a wrong shape is reported as
// a mapping's issue like any other.
type MappedFields struct{ Value any }

// MarshalGQL implements [graphql.Marshaler].
func (m MappedFields) MarshalGQL(w io.Writer) {
	encoded, _ := json.Marshal(m.Value)
	_, _ = w.Write(encoded)
}

// UnmarshalGQL implements [graphql.Unmarshaler].
func (m *MappedFields) UnmarshalGQL(value any) error {
	m.Value = value
	return nil
}

// MarshalURN writes a URN as an ID.
func MarshalURN(urn asset.URN) graphql.Marshaler { return graphql.MarshalString(string(urn)) }

// UnmarshalURN reads an ID as a URN. Null is none.
func UnmarshalURN(value any) (asset.URN, error) {
	if value == nil {
		return "", nil
	}
	id, err := graphql.UnmarshalID(value)
	return asset.URN(id), err
}
