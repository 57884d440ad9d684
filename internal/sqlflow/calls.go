package sqlflow

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// Outputs says of each of a routine's parameters whether it gives a value back.
func (s *Script) Outputs() []bool {
	if s.stored.Routine == nil {
		return nil
	}
	return model.Map(s.stored.Routine.Parameters, func(p model.Variable) bool { return p.Mode != model.In })
}

// BarredInTriggers is something that a MySQL procedure does, and may not while a trigger or a function runs it. It may be empty.
func (s *Script) BarredInTriggers() (deed string) {
	if s.stored.Routine != nil {
		model.Each(s.stored.Routine.Body, func(s *model.Statement) { deed = cmp.Or(deed, barredDeed(s)) })
	}
	return deed
}

func barredDeed(s *model.Statement) string {
	query := cmp.Or(s.Query, &model.Query{})
	truncates := slices.ContainsFunc(query.Writes, func(w model.Write) bool { return w.Truncates })
	switch {
	case s.Kind == model.Dynamic:
		return "runs a prepared statement"
	case truncates, s.Kind == model.Rename, s.Kind == model.Create && !s.Temporary:
		return "runs a statement that commits"
	case s.Kind == model.Run && len(query.Writes) == 0 && len(query.Items)+len(query.Branches) > 0:
		return "returns rows"
	}
	return ""
}
