// Package templates holds the layout of OASIS.md. Its words are in the catalogs.
package templates

import _ "embed"

// Document defines the templates "full" and "short".
//
//go:embed OASIS.md.tmpl
var Document string
