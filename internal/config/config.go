// Package config reads, watches and writes the routing configuration file.
//
// Reading has four steps: bytes become text (syntax.go), the tokens are held to
// limits (bounds.go), aliases and merges are resolved into a tree (tree.go),
// and the tree is checked against the schema (schema*.go). A file with any fault
// is refused whole. The schema is tables of fields (fields.go), which also turn
// a configuration back into a tree for writing (marshal.go).
package config

import (
	"io"
	"os"

	"holdfast/routing"
)

// Version is the newest file format that this release reads.
const Version = 1

// Limits on one file.
const (
	MaxSize    = 32 << 20
	MaxQueues  = 10_000
	MaxNumbers = 10_000
	MaxHours   = 1000
	MaxClasses = 1000
	MaxAgents  = 100_000
)

// A File is one tenant's configuration.
type File struct {
	// Tenant is empty if the file names none.
	Tenant string
	routing.Config
}

// Parse reads a configuration. Its error is an [*Error], whose messages call the text by name.
func Parse(name string, text []byte) (File, error) { return parse(name, text, (*reader).file) }

func parse[V any](name string, text []byte, read func(*reader, *node) V) (none V, err error) {
	r := &reader{report: &Error{Name: name}, defined: map[definition]Position{}, mentions: map[definition][]mention{}}
	if body := r.syntax(text); body != nil {
		// A tree with holes would only add false faults to the true ones.
		if root := r.tree(body); r.report.clean() {
			if value := read(r, root); r.report.clean() {
				return value, nil
			}
		}
	}
	if r.noBreak.Line > 0 {
		r.fault(r.noBreak, "this is a no-break space, as pasted from a web page; use a plain one")
	}
	r.report.sort()
	return none, r.report
}

// Read parses the file at path, and also returns its bytes.
func Read(path string) (File, []byte, error) {
	text, err := load(path)
	if err != nil {
		return File{}, nil, err
	}
	file, err := Parse(path, text)
	return file, text, err
}

// load reads no more than it takes to tell that a file is too large.
func load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // Nothing was written.
	return io.ReadAll(io.LimitReader(f, MaxSize+1))
}
