package graph

import "github.com/schemagate/schemagate/sources"

// MappingIssue is one of the types below, each of which shows its own part of a [sources.Issue].
type MappingIssue interface{ isMappingIssue() }

type issue struct{ sources.Issue }

func (*issue) isMappingIssue() {}

// The API's type for each issue code.
type (
	InvalidMapping     struct{ issue }
	LimitExceeded      struct{ issue }
	DataSourceNotFound struct{ issue }
	DataSourceDown     struct{ issue }
	TableNotFound      struct{ issue }
	FieldNotFound      struct{ issue }
)
