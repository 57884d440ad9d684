// Package web embeds the catalog's pages.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Examples is the document that GraphiQL opens on.
//
//go:embed examples.graphql
var Examples string

// Pages is the built catalog: index.html, graphiql.html and assets/. It is nil in a binary that was
// built without Node.
func Pages() fs.FS {
	if _, err := fs.Stat(dist, "dist/app/index.html"); err != nil {
		return nil
	}
	pages, _ := fs.Sub(dist, "dist/app")
	return pages
}
