package asset

// Documentation is what a producer, such as dbt, says of an asset. Its JSON form is stored.
type Documentation struct {
	Text  string   `json:"text,omitempty"`
	Owner string   `json:"owner,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// Fields are a table's.
	Fields []FieldDocumentation `json:"fields,omitempty"`
}

// FieldDocumentation is what a producer says of one field. Its JSON form is stored.
type FieldDocumentation struct {
	Name string   `json:"name"`
	Text string   `json:"text,omitempty"`
	Tags []string `json:"tags,omitempty"`
}

// Empty reports whether it says nothing.
func (d Documentation) Empty() bool {
	return d.Text == "" && d.Owner == "" && len(d.Tags)+len(d.Fields) == 0
}
