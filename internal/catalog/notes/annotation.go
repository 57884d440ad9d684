// Package notes keeps what people write about assets: each annotation with its earlier versions,
// under whatever name its asset has now.
package notes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
)

// Annotation is what people wrote about an asset. No snapshot touches it. Its JSON form is stored.
type Annotation struct {
	Description string    `json:"description,omitempty"`
	Owner       string    `json:"owner,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	UpdatedAt   time.Time `json:"updatedAt"`
	// UpdatedBy is the writer as the audit log calls them. The first release did not keep it.
	UpdatedBy string `json:"updatedBy,omitempty"`
	// Revision counts the changes, from 1.
	Revision int `json:"revision"`
	// Replaces are the skeleton's other URNs whose annotations this one has taken over.
	Replaces []asset.URN `json:"replaces,omitempty"`
}

// Edit changes only what it sets, so that two people who edit different parts keep both.
type Edit struct {
	Description *string
	Owner       *string
	Tags        []string
	// ExpectedRevision is the revision that the editor saw: 0 for no annotation.
	ExpectedRevision *int
}

const (
	maxDescriptionBytes = 64 << 10
	maxTags             = 50
)

// Bytes is about its memory.
func (a *Annotation) Bytes() int {
	if a.Revision == 0 {
		return 0
	}
	size := 200 + len(a.Description) + len(a.Owner)
	for _, tag := range a.Tags {
		size += 16 + len(tag)
	}
	return size
}

// with is what the annotation says after an edit.
func (a Annotation) with(edit Edit) (*Annotation, error) {
	a.Description = *cmp.Or(edit.Description, &a.Description)
	a.Owner = strings.TrimSpace(*cmp.Or(edit.Owner, &a.Owner))
	if len(a.Description) > maxDescriptionBytes || len(edit.Tags) > maxTags {
		return nil, fault.New(fault.LimitExceeded, "an annotation takes at most %d KiB of description and %d tags", maxDescriptionBytes>>10, maxTags)
	}
	if edit.Tags != nil {
		a.Tags = nil
	}
	for _, tag := range edit.Tags {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(a.Tags, tag) {
			a.Tags = append(a.Tags, tag)
		}
	}
	return &a, nil
}

// differences names the parts in which two annotations differ.
func (a *Annotation) differences(other *Annotation) (parts []string) {
	if a.Description != other.Description {
		parts = append(parts, "description")
	}
	if a.Owner != other.Owner {
		parts = append(parts, "owner")
	}
	if !slices.Equal(a.Tags, other.Tags) {
		parts = append(parts, "tags")
	}
	return parts
}

// Merge adds what another annotation of the same asset says, losing no description or tag.
func (a *Annotation) Merge(other *Annotation) {
	if !strings.Contains(a.Description, other.Description) {
		a.Description = strings.TrimSpace(a.Description + "\n\n" + other.Description)
	}
	for _, tag := range other.Tags {
		if !slices.Contains(a.Tags, tag) {
			a.Tags = append(a.Tags, tag)
		}
	}
	a.Owner, a.Revision, a.UpdatedAt = cmp.Or(a.Owner, other.Owner), max(a.Revision, other.Revision)+1, now()
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
