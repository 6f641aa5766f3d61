// Package console holds the web page of freshet serve --console.
//
// The page is built from src into static/app by make, and is not committed.
// A binary that was compiled before that serves a page that says how to get it.
//
// This package is part of the engine. Programs use the root package, freshet.
package console

import (
	"embed"
	"io/fs"
	"net/http"
)

// HowToBuild is what to tell the user of a binary without the page.
const HowToBuild = "this binary was compiled without the console's page: run make in the source, which needs Node.js, or use a release"

//go:embed static
var static embed.FS

// IsBuilt reports whether this binary has the page.
func IsBuilt() bool {
	_, err := fs.Stat(static, "static/app/index.html")
	return err == nil
}

// Handler serves the page and its assets.
func Handler() http.Handler {
	dir := "static/app"
	if !IsBuilt() {
		dir = "static/missing"
	}
	files, _ := fs.Sub(static, dir) // it fails only for a malformed path
	return http.FileServerFS(files)
}
