// Package sources reads the structure of databases and validates mappings against it.
//
// An [Engine] runs a [Driver] against a [Source] and returns an immutable [Snapshot]: names,
// types, keys and comments, never rows. A [Cache] is optional. The package knows nothing of
// GraphQL, HTTP or the gateway's store, so any Go program can embed it.
package sources
