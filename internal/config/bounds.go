package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The YAML library's costs are not linear in a file's size, so these are checked before it parses.
const (
	// maxMarks bounds memory: a token takes about 500 bytes, and a mark makes at most two.
	maxMarks = 2_000_000
	// maxRun bounds a run of blanks or of <, which it scans again from each of them.
	maxRun = 1024
	// maxDepth and maxPath bound the path that it spells out for every value.
	maxDepth = 32
	maxPath  = 600
	// maxKeys bounds a mapping, whose entries it copies once for each key.
	maxKeys = 1024
	// maxBlanks bounds the values left out, for each of which it moves every later token.
	maxBlanks = 10_000
)

// What follows the # of an unquoted menu key, which YAML takes for a comment.
var hashOption = regexp.MustCompile(`^: +\S`)

// isMark reports whether the byte at i may start or end a token.
func isMark(text string, i int) bool {
	if text[i] == '-' {
		return strings.HasPrefix(text[i:], "- ")
	}
	return strings.IndexByte("\n:,[]{}&*!?#|>\"'", text[i]) >= 0
}

// A level is a list or a mapping that is open.
type level struct {
	// opener is the token that began it: a bracket, a brace, a dash or a colon.
	opener token.Type
	column int
	keys   int
	key    string
	// keyed is whether the current entry between braces has had its colon.
	keyed bool
}

func (l level) flow() bool {
	return l.opener == token.MappingStartType || l.opener == token.SequenceStartType
}

// An outline follows a file's nesting from its tokens alone.
type outline struct {
	// levels starts with one that stands for the document.
	levels []level
	blanks int
	// begun and ended tell whether a document has had content, and then a --- or a ...
	begun, ended bool
}

// bound refuses, at the first fault, what would be costly to parse or be silently misread.
// It returns only the tokens of the body, since the library loses a body that follows an empty document.
func (r *reader) bound(tokens token.Tokens) (body token.Tokens) {
	o := outline{levels: []level{{}}}
	var last *token.Token
	directiveLine := 0
	for _, t := range tokens {
		at := positionOf(t)
		switch {
		case t.Type == token.InvalidType:
			return tokens // The parser names it before it does anything else.
		case t.Type == token.CommentType:
			if hashOption.MatchString(t.Value) && slices.ContainsFunc(o.levels, func(l level) bool { return l.key == "options" || l.key == "keys" }) {
				r.fault(at, `put the menu key in quotes, "#": without them this line is a comment`)
			}
			continue
		case t.Type == token.DirectiveType && !o.begun || at.Line == directiveLine:
			directiveLine = at.Line
			continue
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			o.ended = o.begun
			continue
		case o.ended:
			r.fault(at, "a second YAML document starts here; a file holds one, for one tenant")
		case t.Type == token.MappingKeyType:
			r.fault(at, `a key cannot start with "? "`)
		case last != nil && last.Type == token.AliasType && strings.HasPrefix(t.Value, ":"):
			r.fault(positionOf(last), `put the menu key in quotes, "*": without them it starts an alias`)
		default:
			o.begun = true
			o.step(last, t)
		}
		if last, body = t, append(body, t); r.report.clean() {
			r.checkOutline(&o, at)
		}
		if !r.report.clean() {
			return nil
		}
	}
	return body
}

func (r *reader) checkOutline(o *outline, at Position) {
	path := 0
	for _, l := range o.levels {
		path += len(l.key)
	}
	switch {
	case len(o.levels)-1 > maxDepth:
		r.fault(at, "this is nested more than %d deep", maxDepth)
	case path > maxPath:
		r.fault(at, "this key and those above it are longer than %d bytes", maxPath)
	case o.top().keys > maxKeys:
		r.fault(at, `this mapping has more than %d keys; each item of a list starts with "- "`, maxKeys)
	case o.blanks > maxBlanks:
		r.fault(at, "more than %d values are blank or tagged; leave out the keys that have no value", maxBlanks)
	}
}

func (o *outline) top() *level { return &o.levels[len(o.levels)-1] }

func (o *outline) step(last, t *token.Token) {
	if last == nil {
		last = t
	}
	if o.leavesBlank(last, t) {
		o.blanks++
	}
	switch t.Type {
	case token.MappingStartType, token.SequenceStartType:
		o.levels = append(o.levels, level{opener: t.Type})
	case token.MappingEndType, token.SequenceEndType:
		if o.top().flow() {
			o.levels = o.levels[:len(o.levels)-1]
		}
	case token.CollectEntryType:
		o.top().keyed = false
	case token.SequenceEntryType:
		o.enter(t.Type, positionOf(t).Column)
	case token.MappingValueType:
		if !o.top().flow() {
			o.enter(t.Type, positionOf(last).Column)
		}
		top := o.top()
		if top.key, top.keyed = last.Value, true; !top.flow() {
			top.keys++
		}
	}
}

// enter closes the indented levels that a dash or a key at this column ends, and opens its own if that is new.
func (o *outline) enter(opener token.Type, column int) {
	// A list may stand at the column of its key, so the next key there ends it.
	for top := o.top(); top.column > column || top.column == column && top.opener == token.SequenceEntryType && opener != top.opener; top = o.top() {
		o.levels = o.levels[:len(o.levels)-1]
	}
	if top := o.top(); top.column != column || top.opener != opener {
		o.levels = append(o.levels, level{opener: opener, column: column})
	}
}

// leavesBlank reports whether the parser may have to make up a value between two tokens.
func (o *outline) leavesBlank(last, t *token.Token) bool {
	top := o.top()
	switch {
	case last.Type == token.TagType:
		return true
	case top.flow():
		ends := t.Type == token.CollectEntryType || t.Type == token.MappingEndType
		bare := top.opener == token.MappingStartType && !top.keyed && last.Type != token.MappingStartType
		return ends && (bare || last.Type == token.MappingValueType)
	case last.Type == token.MappingValueType && t.Type == token.SequenceEntryType:
		return positionOf(t).Column < top.column
	case last.Type == token.MappingValueType, last.Type == token.SequenceEntryType:
		return t != last && positionOf(t).Column <= top.column
	}
	return false
}
