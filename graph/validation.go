package graph

import "github.com/schemagate/schemagate/sources"

// NewMappingValidation gives each issue the type of its code.
func NewMappingValidation(issues []sources.Issue) *MappingValidation {
	validation := &MappingValidation{Status: ValidationStatusSuccess}
	for _, found := range issues {
		var typed MappingIssue
		switch found.Code {
		case sources.InvalidMapping:
			typed = &InvalidMapping{issue{found}}
		case sources.LimitExceeded:
			typed = &LimitExceeded{issue{found}}
		case sources.DataSourceNotFound:
			typed = &DataSourceNotFound{issue{found}}
		case sources.DataSourceDown:
			typed = &DataSourceDown{issue{found}}
		case sources.TableNotFound:
			typed = &TableNotFound{issue{found}}
		case sources.FieldNotFound:
			typed = &FieldNotFound{issue{found}}
		}
		validation.Status, validation.Issues = ValidationStatusFailure, append(validation.Issues, typed)
	}
	return validation
}
