package importer

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const maxXMLDepth = 64

// The switch allows "--" inside a comment, which XML does not.
var xmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)

// parents says where each element belongs. With "", it may also start a file, as it does one that is meant to be included.
var parents = map[string][]string{
	"document": {""}, "section": {"", "document"}, "configuration": {"", "section"},
	"settings": {"", "configuration"}, "queues": {"", "configuration"}, "agents": {"", "configuration"}, "tiers": {"", "configuration"},
	"queue": {"", "queues"}, "agent": {"", "agents"}, "tier": {"", "tiers"}, "param": {"settings", "queue"},
}

// readXML collects the settings, queues, agents and tiers of a document.
func (c *callcenter) readXML(doc *document) error {
	text := xmlComment.ReplaceAllStringFunc(doc.text.String(), func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false // The switch takes a bare & in a value.
	here := func() place {
		line, _ := decoder.InputPos()
		return doc.origins[min(line, len(doc.origins))-1]
	}
	open := []string{""}
	for {
		at := here()
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxXMLDepth {
				return fmt.Errorf("%s: elements nest more than %d deep", at, maxXMLDepth)
			}
			if c.element(token, open[len(open)-1], at) {
				open = append(open, token.Name.Local)
			} else {
				err = decoder.Skip()
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if stray := strings.TrimSpace(string(token)); stray != "" {
				c.notes.add(at, "the text that follows, outside any tag, is not read")
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return fmt.Errorf("%s: this is not valid XML: %s", here(), syntax.Msg)
		} else if err != nil {
			return fmt.Errorf("%s: %w", here(), err)
		}
	}
}

// element takes in one opening tag, and reports whether its content is wanted.
func (c *callcenter) element(tag xml.StartElement, parent string, at place) bool {
	e := newEntry(at)
	for _, attribute := range tag.Attr {
		e.fields[strings.ToLower(attribute.Name.Local)] = field{attribute.Value, at}
	}
	kind, name := tag.Name.Local, e.fields["name"].text
	switch {
	case kind == "section" && name != "configuration", kind == "configuration" && parent != "" && name != "callcenter.conf":
		return false // It is the rest of a whole freeswitch.xml.
	case kind == "configuration" && name != "callcenter.conf":
		c.notes.add(at, "the configuration %.80q is not read: it is not callcenter.conf", name)
		return false
	case !slices.Contains(parents[kind], parent):
		c.notes.add(at, "<%.40s> is not read: it means nothing to mod_callcenter here", kind)
		return false
	case kind == "param":
		owner := c.settings
		if parent == "queue" {
			owner = c.queues[len(c.queues)-1]
		}
		name = strings.ToLower(name)
		if earlier, repeated := owner.fields[name]; repeated && earlier.at != at {
			c.notes.add(earlier.at, "%.80q is given again at %s, which is used", name, at)
		}
		owner.fields[name] = field{e.fields["value"].text, at}
	case kind == "queue":
		c.queues = append(c.queues, e)
	case kind == "agent":
		c.agents = append(c.agents, e)
	case kind == "tier":
		c.tiers = append(c.tiers, e)
	}
	return true
}
