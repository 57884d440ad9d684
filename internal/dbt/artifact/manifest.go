// Package artifact reads the files that dbt leaves in its target folder.
//
// Its types have dbt's own JSON form, and only the parts that are used. Encoding them again therefore
// gives files without macros, variables or the environment, which read as the whole ones do.
package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// Manifest is manifest.json, of which the versions that are read differ only by what they add.
type Manifest struct {
	Metadata       Metadata            `json:"metadata"`
	Nodes          map[string]Node     `json:"nodes"`
	Sources        map[string]Node     `json:"sources,omitempty"`
	Exposures      map[string]Node     `json:"exposures,omitempty"`
	Metrics        map[string]Node     `json:"metrics,omitempty"`
	SemanticModels map[string]Node     `json:"semantic_models,omitempty"`
	SavedQueries   map[string]Node     `json:"saved_queries,omitempty"`
	Functions      map[string]Node     `json:"functions,omitempty"`
	Groups         map[string]Node     `json:"groups,omitempty"`
	UnitTests      map[string]UnitTest `json:"unit_tests,omitempty"`
	Macros         map[string]Macro    `json:"macros,omitempty"`
}

// Metadata begins each of dbt's files.
type Metadata struct {
	SchemaVersion string `json:"dbt_schema_version"`
	GeneratedAt   string `json:"generated_at,omitempty"`
	InvocationID  string `json:"invocation_id,omitempty"`
	// ProjectName is missing from v9, which has only ProjectID, the name's MD5.
	ProjectName string `json:"project_name,omitempty"`
	ProjectID   string `json:"project_id,omitempty"`
	Adapter     string `json:"adapter_type,omitempty"`
}

// Node is any resource. Each kind leaves most of it empty.
type Node struct {
	ResourceType string `json:"resource_type,omitempty"`
	Package      string `json:"package_name,omitempty"`
	Name         string `json:"name,omitempty"`
	File         string `json:"original_file_path,omitempty"`
	Checksum     struct {
		Checksum string `json:"checksum,omitempty"`
	} `json:"checksum,omitzero"`
	DependsOn DependsOn `json:"depends_on,omitzero"`
	Config    Config    `json:"config,omitzero"`
	// Unrendered is the config as it was written, before the target had a say.
	Unrendered struct {
		Database Digest `json:"database,omitempty"`
		Schema   Digest `json:"schema,omitempty"`
	} `json:"unrendered_config,omitzero"`

	Database     string `json:"database,omitempty"`
	Schema       string `json:"schema,omitempty"`
	Alias        string `json:"alias,omitempty"`
	Identifier   string `json:"identifier,omitempty"`
	RelationName string `json:"relation_name,omitempty"`

	Language     string   `json:"language,omitempty"`
	CompiledCode string   `json:"compiled_code,omitempty"`
	Branches     Branches `json:"raw_code,omitempty"`

	Description string            `json:"description,omitempty"`
	Columns     map[string]Column `json:"columns,omitempty"`
	Tags        Words             `json:"tags,omitempty"`
	Meta        Meta              `json:"meta,omitzero"`
	SourceMeta  Meta              `json:"source_meta,omitzero"`
	Group       string            `json:"group,omitempty"`

	// Of an exposure; the owner also of a group.
	Type  string `json:"type,omitempty"`
	Label string `json:"label,omitempty"`
	URL   string `json:"url,omitempty"`
	Owner Owner  `json:"owner,omitzero"`

	// Of a generic test.
	ColumnName   string `json:"column_name,omitempty"`
	AttachedNode string `json:"attached_node,omitempty"`

	// Of a semantic model.
	Entities   []Element `json:"entities,omitempty"`
	Dimensions []Element `json:"dimensions,omitempty"`
	Measures   []Element `json:"measures,omitempty"`
}

// DependsOn has unique ids.
type DependsOn struct {
	Nodes  []string `json:"nodes,omitempty"`
	Macros []string `json:"macros,omitempty"`
}

// Config is a node's, as rendered for the target.
type Config struct {
	Enabled        *bool  `json:"enabled,omitempty"`
	Materialized   string `json:"materialized,omitempty"`
	Database       Words  `json:"database,omitempty"`
	Schema         Words  `json:"schema,omitempty"`
	Group          string `json:"group,omitempty"`
	Tags           Words  `json:"tags,omitempty"`
	Meta           Meta   `json:"meta,omitzero"`
	OnSchemaChange string `json:"on_schema_change,omitempty"`
	Contract       struct {
		Enforced bool `json:"enforced,omitempty"`
	} `json:"contract,omitzero"`

	FullRefresh *bool `json:"full_refresh,omitempty"`
	PreHook     Hooks `json:"pre-hook,omitempty"`
	PostHook    Hooks `json:"post-hook,omitempty"`

	// These name columns of the node's table. Most are some adapters' own.
	Indexes            Columns `json:"indexes,omitempty"`
	PartitionBy        Columns `json:"partition_by,omitempty"`
	ClusterBy          Columns `json:"cluster_by,omitempty"`
	LiquidClusteredBy  Columns `json:"liquid_clustered_by,omitempty"`
	Sort               Columns `json:"sort,omitempty"`
	Dist               Columns `json:"dist,omitempty"`
	Properties         Columns `json:"properties,omitempty"`
	MergeUpdateColumns Columns `json:"merge_update_columns,omitempty"`
	UniqueKey          Columns `json:"unique_key,omitempty"`
	UpdatedAt          Columns `json:"updated_at,omitempty"`
	CheckCols          Columns `json:"check_cols,omitempty"`

	HardDeletes string            `json:"hard_deletes,omitempty"`
	MetaColumns map[string]string `json:"snapshot_meta_column_names,omitempty"`
}

// UnitTest runs a model on rows that stand in for its parents.
type UnitTest struct {
	Name      string    `json:"name,omitempty"`
	DependsOn DependsOn `json:"depends_on,omitzero"`
	Given     []Fixture `json:"given,omitempty"`
	Expect    Fixture   `json:"expect,omitzero"`
}

// Fixture has rows for a parent, such as "ref('orders')", or else for the model itself.
type Fixture struct {
	Input string `json:"input,omitempty"`
	Rows  Rows   `json:"rows,omitempty"`
}

// Column is one that the project's YAML lists, whether or not the table has it.
type Column struct {
	Description string `json:"description,omitempty"`
	Tags        Words  `json:"tags,omitempty"`
	Config      struct {
		Tags Words `json:"tags,omitempty"`
	} `json:"config,omitzero"`
}

// Element is an entity, dimension or measure. Without an expression, it is the column of its name.
type Element struct {
	Name string `json:"name"`
	Expr Words  `json:"expr,omitempty"`
}

// UnmarshalJSON also takes a bare name, which is how a metric of v9 lists its dimensions.
func (e *Element) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &e.Name)
	}
	type plain Element
	return json.Unmarshal(data, (*plain)(e))
}

// Macro is known only well enough to tell that it has changed.
type Macro struct {
	Package   string    `json:"package_name,omitempty"`
	SQL       Digest    `json:"macro_sql,omitempty"`
	DependsOn DependsOn `json:"depends_on,omitzero"`
}

// Meta is free-form, and only its owner is taken.
type Meta struct {
	Owner Owner `json:"owner,omitzero"`
}

// Owner is written as a name, a list of names, or an object.
type Owner struct {
	Name  Words `json:"name,omitempty"`
	Email Words `json:"email,omitempty"`
}

// UnmarshalJSON takes any value.
func (o *Owner) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return o.Name.UnmarshalJSON(data)
	}
	type plain Owner
	return json.Unmarshal(data, (*plain)(o))
}

// String is the name, or else the address.
func (o Owner) String() string {
	if name := o.Name.String(); name != "" {
		return name
	}
	return o.Email.String()
}

// Words are a string or a list of them. Any other value is none.
type Words []string

// UnmarshalJSON takes any value.
func (w *Words) UnmarshalJSON(data []byte) error {
	return decodeAny(data, func(value any) {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, item := range list {
			if word, _ := item.(string); word != "" {
				*w = append(*w, word)
			}
		}
	})
}

func (w Words) String() string { return strings.Join(w, ", ") }

// Digest stands for a text that is only ever compared, and so is not kept.
type Digest string

const (
	digestMark  = "sha256:"
	digestBytes = 12
)

// DigestOf tells lists of texts apart.
func DigestOf(texts ...string) Digest {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return Digest(digestMark + hex.EncodeToString(sum[:digestBytes]))
}

// UnmarshalJSON takes the text, or a digest that was made of it before.
func (d *Digest) UnmarshalJSON(data []byte) error {
	var words Words
	err := words.UnmarshalJSON(data)
	switch text := words.String(); {
	case text == "":
	case strings.HasPrefix(text, digestMark) && len(text) == len(digestMark)+2*digestBytes:
		*d = Digest(text)
	default:
		*d = DigestOf(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return err
}

// Catalog is catalog.json: what the warehouse held when `dbt docs generate` ran.
type Catalog struct {
	Metadata Metadata         `json:"metadata"`
	Nodes    map[string]Table `json:"nodes,omitempty"`
	Sources  map[string]Table `json:"sources,omitempty"`
}

// Table is a catalog's entry for a node.
type Table struct {
	Metadata struct {
		Name string `json:"name,omitempty"`
	} `json:"metadata,omitzero"`
	Columns map[string]TableColumn `json:"columns,omitempty"`
}

// TableColumn is under its name.
type TableColumn struct {
	Type  string  `json:"type,omitempty"`
	Index float64 `json:"index,omitempty"`
}
