package catalog

import "github.com/schemagate/schemagate/internal/catalog/notes"

// FillNotes has the view's tenant seem to be at its quota of annotations.
func FillNotes(view *View) { view.notesBytes = notes.Quota }
