// Package asset names the things in a catalog.
package asset

import (
	"fmt"
	"net/url"
	"strings"
)

// Kind is what an asset is, to a user.
type Kind string

// The kinds of asset.
const (
	Table     Kind = "TABLE"
	Field     Kind = "FIELD"
	Job       Kind = "JOB"
	Dashboard Kind = "DASHBOARD"
	Chart     Kind = "CHART"
	BIDataset Kind = "BI_DATASET"
	BIQuery   Kind = "BI_QUERY"
	Mapping   Kind = "MAPPING"
	Routine   Kind = "ROUTINE"
	Trigger   Kind = "TRIGGER"
	Policy    Kind = "POLICY"
	Statement Kind = "STATEMENT"
	Exposure  Kind = "EXPOSURE"
)

// Asset is anything that has a URN.
type Asset interface {
	URN() URN
	AssetKind() Kind
	// Title is the name that users see.
	Title() string
	// ReportedOwner is the owner that its producer, BI tool or source gives. An annotation overrides it.
	ReportedOwner() string
}

// URN identifies an asset within a tenant. It derives from names alone, so nothing has to be stored
// before a reply can hold one. URNs are stored: never change how one is built.
type URN string

// Scheme says what a URN's parts are.
type Scheme string

// The schemes, each with its parts.
const (
	TableScheme        Scheme = "table"         // connection id, namespace, name
	PartitionScheme    Scheme = "partition"     // as a table, then a partition that is no table itself
	FieldScheme        Scheme = "field"         // as a table, then the steps of the field's path
	RoutineScheme      Scheme = "routine"       // connection id, namespace, name with its overload
	TriggerScheme      Scheme = "trigger"       // as a table, then the partition it was declared on, and its name
	PolicyScheme       Scheme = "policy"        // as a trigger
	StatementScheme    Scheme = "statement"     // connection id, the engine's id, account
	DatasetScheme      Scheme = "dataset"       // a skeleton: its producer's namespace and name
	DatasetFieldScheme Scheme = "dataset-field" // as a dataset, then the field's name
	JobScheme          Scheme = "job"           // namespace, name
	MappingScheme      Scheme = "mapping"       // name
	DashboardScheme    Scheme = "dashboard"     // BI source id, the tool's own id
	ChartScheme        Scheme = "chart"         // as a dashboard
	BIDatasetScheme    Scheme = "bi-dataset"    // as a dashboard
	BIQueryScheme      Scheme = "bi-query"      // as a dashboard
	ExposureScheme     Scheme = "exposure"      // the id of a dbt import, dbt's unique id
)

const prefix = "urn:schemagate:"

// NewURN joins parts, which may hold any text.
func NewURN(scheme Scheme, parts ...string) URN {
	urn := append(append(make([]byte, 0, 128), prefix...), scheme...)
	for _, part := range parts {
		urn = append(urn, ':')
		for _, c := range []byte(part) {
			if c == ':' || c == '%' || c <= ' ' {
				urn = fmt.Appendf(urn, "%%%02X", c)
			} else {
				urn = append(urn, c)
			}
		}
	}
	return URN(urn)
}

// Split undoes NewURN. The scheme is empty for anything else.
func (u URN) Split() (Scheme, []string) {
	rest, ok := strings.CutPrefix(string(u), prefix)
	if !ok {
		return "", nil
	}
	parts := strings.Split(rest, ":")
	for i, part := range parts {
		var err error
		if parts[i], err = url.PathUnescape(part); err != nil {
			return "", nil
		}
	}
	return Scheme(parts[0]), parts[1:]
}
