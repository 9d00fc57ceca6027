package config

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

const (
	// maxExpanded bounds a file's size with every alias written out.
	maxExpanded = 2 * MaxSize
	// nodeSize is what a value counts for, besides its text.
	nodeSize = 8
)

type kind int

const (
	blank kind = iota
	scalar
	list
	mapping
)

// A node is a YAML value. A scalar is only ever its text, so 0044 stays 0044.
type node struct {
	Position
	kind  kind
	text  string
	items []*node
	pairs []pair
	// literal marks a number or a boolean that is being written, and takes no quotes.
	literal bool
	// block marks a text that starts on the line after its | or >.
	block bool
	// size is the node's share of maxExpanded.
	size int
}

type pair struct {
	key, value *node
	// merged pairs came through <<, and yield to those before them.
	merged bool
}

// A resolver builds nodes, sharing those that aliases name.
type resolver struct {
	*reader
	anchors map[string]*node
	size    int
	// overgrown stops the work once an alias has passed maxExpanded.
	overgrown bool
}

func (r *reader) tree(body ast.Node) *node {
	return (&resolver{reader: r, anchors: map[string]*node{}}).resolve(body)
}

func (r *resolver) resolve(source ast.Node) *node {
	if source == nil || r.overgrown {
		return &node{Position: start}
	}
	n, before := &node{Position: positionOf(source.GetToken())}, r.size
	switch source := source.(type) {
	case *ast.AnchorNode:
		// An anchor is known only once its value is whole, so no value can hold itself.
		n = r.resolve(source.Value)
		r.anchors[source.Name.GetToken().Value] = n
		return n
	case *ast.AliasNode:
		return r.alias(n, source.Value.GetToken().Value)
	case *ast.TagNode:
		if tag := source.Start.Value; !strings.HasPrefix(tag, "!!") || tag == "!!binary" {
			r.fault(n.Position, "the tag %s is not supported", show(tag))
		}
		return r.resolve(source.Value)
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range source.Values {
			n.items = append(n.items, r.resolve(item))
		}
	case *ast.MappingNode:
		r.mapping(n, source.Values, source.IsFlowStyle)
	case *ast.MappingValueNode:
		r.mapping(n, []*ast.MappingValueNode{source}, false)
	case *ast.LiteralNode:
		n.kind, n.text, n.block = scalar, source.Value.Value, true
	case *ast.NullNode:
		if t := source.GetToken(); t.Type != token.ImplicitNullType {
			n.text = t.Value
		}
	default:
		t := source.GetToken()
		if n.kind, n.text = scalar, t.Value; t.Type == token.StringType && strings.IndexAny(t.Value, "“”„‘’") == 0 {
			r.fault(n.Position, `%s starts with a curly quote; use straight ones, " or '`, show(t.Value))
		}
	}
	r.size += nodeSize + len(n.text)
	n.size = r.size - before
	return n
}

func (r *resolver) alias(at *node, name string) *node {
	target := r.anchors[name]
	if target == nil {
		r.fault(at.Position, "no anchor %s comes before this alias; quote a value that starts with *", show("&"+name))
		return at
	}
	if r.size += target.size; r.size > maxExpanded {
		r.fault(at.Position, "aliases make the file larger than %d MB", maxExpanded>>20)
		r.overgrown = true
		return at
	}
	return target
}

// mapping fills in a node's own pairs, and then those that it merges.
func (r *resolver) mapping(n *node, entries []*ast.MappingValueNode, braced bool) {
	n.kind = mapping
	var merged []pair
	for i, entry := range entries {
		key, value := r.resolve(entry.Key), r.resolve(entry.Value)
		if i == 0 && !braced {
			n.Position = key.Position
		}
		if !entry.Key.IsMergeKey() || key.text != "<<" {
			n.pairs = append(n.pairs, pair{key: key, value: value})
			continue
		}
		sources := []*node{value}
		if value.kind == list {
			sources = value.items
		}
		for _, source := range sources {
			if source.kind != mapping && r.report.clean() {
				r.fault(key.Position, "<< merges a mapping, or a list of mappings")
			}
			for _, p := range source.pairs {
				merged = append(merged, pair{p.key, p.value, true})
			}
		}
	}
	n.pairs = append(n.pairs, merged...)
}
