package config

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The YAML library miscounts lines in comments that end in CRLF.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// syntax returns the body of the file's one document, or nil after a fault.
func (r *reader) syntax(raw []byte) (body ast.Node) {
	text := r.decode(raw)
	if !r.report.clean() {
		return nil
	}
	defer func() { // A half-typed file must never stop a server that watches it.
		if recover() != nil {
			r.fault(start, "this is not valid YAML")
			body = nil
		}
	}()
	tokens := lexer.Tokenize(text)
	if r.bound(tokens); !r.report.clean() {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		r.syntaxFault(err)
		return nil
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			return doc.Body
		}
	}
	r.fault(start, "the file is empty; it needs at least one queue")
	return nil
}

func (r *reader) syntaxFault(err error) {
	at, cause := start, err.Error()
	if located, ok := errors.AsType[yaml.Error](err); ok {
		at, cause = positionOf(located.GetToken()), located.GetMessage()
	}
	if strings.Contains(cause, "\t") || strings.Contains(cause, "tab character") {
		cause = "indent with spaces, not tabs"
	}
	r.fault(at, "this is not valid YAML: %s", cause)
}

// decode returns the file as UTF-8 with plain line ends.
func (r *reader) decode(raw []byte) string {
	if len(raw) > MaxSize {
		r.fault(start, "the file is larger than %d MB", MaxSize>>20)
		return ""
	}
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		r.fault(start, "%v; save the file as UTF-8", err)
		return ""
	}
	text := lineEnds.Replace(string(decoded))
	at, marks := start, 0
	for i, c := range text {
		if isMark(text, i) {
			marks++
		}
		switch {
		case marks > maxMarks:
			r.fault(at, "the file holds more than %d line ends and YAML marks, such as colons and commas", maxMarks)
		case c == '\n':
			at = Position{at.Line + 1, 0}
		case c == 0, c == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			r.fault(at, "this is not UTF-8 text; save the file as UTF-8")
		case c != '\t' && unicode.IsControl(c), c == '\uFEFF':
			r.fault(at, "remove the invisible character %U", c)
		}
		if !r.report.clean() {
			return ""
		}
		at.Column++
	}
	return text
}
