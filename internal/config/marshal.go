package config

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// lineWidth is the longest that a value is written on its key's line.
const lineWidth = 100

var (
	plainWord = regexp.MustCompile(`^([A-Za-z/][\w./-]*|-?(\d[\d.]*(h|ms|m|s))+)$`)
	// Words that this or some other YAML reader takes for something other than text.
	reservedWord = regexp.MustCompile(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// Marshal writes a file that parses back equal. It spells out the defaults, and gives each agent one line.
func Marshal(file File) []byte {
	var w writer
	for _, p := range describe(fileFields(&file, new(""))).pairs {
		if p.value.kind == scalar {
			w.WriteString(p.key.text + ": " + flow(p.value) + "\n")
			continue
		}
		w.WriteString(p.key.text + ":\n")
		if p.value.kind == mapping {
			w.block(p.value, "  ", "  ")
		}
		for _, item := range p.value.items {
			if p.key.text == "agents" {
				w.WriteString("  - " + flow(item) + "\n")
			} else {
				w.block(item, "  - ", "    ")
			}
		}
	}
	return w.Bytes()
}

type writer struct{ bytes.Buffer }

// block writes a mapping or a list with a line for each entry. The first line starts with lead.
func (w *writer) block(n *node, lead, indent string) {
	for _, item := range n.items {
		w.WriteString(indent + "- " + flow(item) + "\n")
	}
	for _, p := range n.pairs {
		w.WriteString(lead + quote(p.key.text) + ":")
		if text := flow(p.value); p.value.kind == scalar || len(text) <= lineWidth {
			w.WriteString(" " + text + "\n")
		} else {
			w.WriteString("\n")
			w.block(p.value, indent+"  ", indent+"  ")
		}
		lead = indent
	}
}

func flow(n *node) string { return string(n.appendTo(nil, quote)) }

func (n *node) json() []byte {
	return n.appendTo(nil, func(text string) string {
		quoted, _ := json.Marshal(text) // Every string has an encoding.
		// The reader refuses a raw byte order mark.
		return strings.ReplaceAll(string(quoted), "\uFEFF", `\ufeff`)
	})
}

// appendTo writes a node on one line. That is YAML, and with JSON's quotes it is JSON too.
func (n *node) appendTo(out []byte, quote func(string) string) []byte {
	switch {
	case n.literal:
		return append(out, n.text...)
	case n.kind == scalar:
		return append(out, quote(n.text)...)
	case n.kind == list:
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendTo(out, quote), ", "...)
		}
		return append(bytes.TrimSuffix(out, []byte(", ")), ']')
	}
	out = append(out, '{')
	for _, p := range n.pairs {
		out = append(p.value.appendTo(append(out, quote(p.key.text)+": "...), quote), ", "...)
	}
	return append(bytes.TrimSuffix(out, []byte(", ")), '}')
}

// quote relies on every escape that Go writes for valid UTF-8 meaning the same in YAML.
func quote(text string) string {
	if plainWord.MatchString(text) && !reservedWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
