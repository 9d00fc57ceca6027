package config

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/scanner"
	"github.com/goccy/go-yaml/token"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The YAML library miscounts lines in comments that end in CRLF.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// syntax returns the body of the file's one document, or nil after a fault.
func (r *reader) syntax(raw []byte) (body ast.Node) {
	r.text = r.decode(raw)
	if !r.report.clean() {
		return nil
	}
	defer func() { // A half-typed file must never stop a server that watches it.
		if recover() != nil {
			r.fault(start, "this is not valid YAML")
			body = nil
		}
	}()
	tokens := r.bound(rejoin(tokenize(r.text)))
	if !r.report.clean() {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		r.syntaxFault(err)
		return nil
	}
	for _, doc := range file.Docs {
		if doc.Body != nil {
			return doc.Body
		}
	}
	r.fault(start, "the file is empty; it needs at least one queue")
	return nil
}

// tokenize stops at the first invalid token. The library's lexer would go on, at a quadratic cost.
func tokenize(text string) (tokens token.Tokens) {
	var s scanner.Scanner
	for s.Init(text); ; {
		more, err := s.Scan()
		if tokens.Add(more...); err != nil {
			return tokens
		}
	}
}

// rejoin mends the plain items of a [list] within {braces}, such as 09:00-17:00, which the library splits at a colon.
func rejoin(split token.Tokens) (tokens token.Tokens) {
	var brackets []token.Type
	plain := func(t *token.Token) bool { return t.Indicator == token.NotIndicator && t.Type != token.InvalidType }
	for i := 0; i < len(split); i++ {
		t := split[i]
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets = append(brackets, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			brackets = brackets[:max(0, len(brackets)-1)]
		}
		if len(brackets) > 0 && brackets[len(brackets)-1] == token.SequenceStartType && i+2 < len(split) && split[i+1].Type == token.MappingValueType {
			if rest := split[i+2]; plain(t) && plain(rest) && strings.HasPrefix(rest.Origin, rest.Value) {
				t, i = token.String(t.Value+":"+rest.Value, t.Origin+":"+rest.Origin, t.Position), i+2
			}
		}
		tokens.Add(t)
	}
	return tokens
}

func (r *reader) syntaxFault(err error) {
	located, ok := errors.AsType[yaml.Error](err)
	if !ok {
		r.fault(start, "this is not valid YAML: %v", err)
		return
	}
	// Its Error method would also quote the source, at a cost quadratic in the line's length.
	at, cause := positionOf(located.GetToken()), located.GetMessage()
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
	at, marks, run := start, 0, 0
	for i, c := range text {
		if isMark(text, i) {
			marks++
		}
		if run++; c != ' ' && c != '\t' && c != '<' {
			run = 0
		}
		switch {
		case run > maxRun:
			r.fault(at, "there are more than %d spaces, tabs or < in a row", maxRun)
		case marks > maxMarks:
			r.fault(at, "the file holds more than %d line ends and YAML marks, such as colons and commas", maxMarks)
		case c == '\n':
			at = Position{at.Line + 1, 0}
		case c == '\u00A0' && r.noBreak.Line == 0 && (i == 0 || strings.IndexByte("\n :-,", text[i-1]) >= 0):
			r.noBreak = at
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
