package openlineage

// The parts of an event's JSON that are read. Everything else is skipped unparsed.

type wireEvent struct {
	EventTime string `json:"eventTime"`
	EventType Type   `json:"eventType"`
	Run       *struct {
		RunID  string `json:"runId"`
		Facets struct {
			Parent struct {
				Run struct {
					RunID string `json:"runId"`
				} `json:"run"`
			} `json:"parent"`
		} `json:"facets"`
	} `json:"run"`
	Job     *wireJob      `json:"job"`
	Dataset *wireDataset  `json:"dataset"`
	Inputs  []wireDataset `json:"inputs"`
	Outputs []wireDataset `json:"outputs"`
}

type wireJob struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Facets    struct {
		JobType struct {
			ProcessingType string `json:"processingType"`
		} `json:"jobType"`
		Ownership *struct {
			Deleted bool `json:"_deleted"`
			Owners  []struct {
				Name string `json:"name"`
			} `json:"owners"`
		} `json:"ownership"`
		SQL *struct {
			Deleted bool   `json:"_deleted"`
			Query   string `json:"query"`
			Dialect string `json:"dialect"`
		} `json:"sql"`
	} `json:"facets"`
}

type wireDataset struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Facets    struct {
		Schema *struct {
			Deleted bool        `json:"_deleted"`
			Fields  []wireField `json:"fields"`
		} `json:"schema"`
		ColumnLineage *wireColumnLineage `json:"columnLineage"`
		Symlinks      *struct {
			Deleted     bool             `json:"_deleted"`
			Identifiers []wireIdentifier `json:"identifiers"`
		} `json:"symlinks"`
		Lifecycle *struct {
			Deleted  bool            `json:"_deleted"`
			Change   string          `json:"lifecycleStateChange"`
			Previous *wireIdentifier `json:"previousIdentifier"`
		} `json:"lifecycleStateChange"`
	} `json:"facets"`
}

type wireIdentifier struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Type      string `json:"type"`
}

type wireField struct {
	Name        string      `json:"name"`
	Type        string      `json:"type"`
	Description string      `json:"description"`
	Fields      []wireField `json:"fields"`
}

type wireColumnLineage struct {
	Deleted bool `json:"_deleted"`
	Fields  map[string]struct {
		InputFields []wireInputField `json:"inputFields"`
	} `json:"fields"`
	Dataset []wireInputField `json:"dataset"`
}

type wireInputField struct {
	Namespace       string               `json:"namespace"`
	Name            string               `json:"name"`
	Field           string               `json:"field"`
	Transformations []wireTransformation `json:"transformations"`
}

type wireTransformation struct {
	Type string `json:"type"`
}
