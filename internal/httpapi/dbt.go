package httpapi

import (
	"net/http"

	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/usecase"
)

func (s *server) importDBT(w http.ResponseWriter, r *http.Request, producer usecase.Producer) error {
	// The import charges for what it decodes.
	content, err := readEncoded(w, r, artifact.MaxUploadBytes, 1)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	outcome, err := producer.ImportDBT(r.Context(), dbt.Place{Connection: query.Get("connection"), Namespace: query.Get("namespace"), Name: query.Get("name")}, content)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, outcome)
	return nil
}
