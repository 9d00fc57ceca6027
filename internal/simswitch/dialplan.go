package simswitch

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
)

var capture = regexp.MustCompile(`\$\d+|\$\{\d+\}`)

type dialplan struct {
	section    string // as xml_locate prints it
	Extensions []struct {
		Continue   string       `xml:"continue,attr"`
		Conditions []*condition `xml:"condition"`
	} `xml:"context>extension"`
}

type condition struct {
	Field       string   `xml:"field,attr"`
	Expression  string   `xml:"expression,attr"`
	Break       string   `xml:"break,attr"`
	Actions     []action `xml:"action"`
	AntiActions []action `xml:"anti-action"`
	pattern     *regexp.Regexp
}

type action struct {
	Application string `xml:"application,attr"`
	Data        string `xml:"data,attr"`
	Inline      string `xml:"inline,attr"`
}

func parseDialplan(extensions string) (*dialplan, error) {
	d := &dialplan{section: "<section name=\"dialplan\">\n<context name=\"public\">\n" + extensions + "\n</context>\n</section>\n"}
	if err := xml.Unmarshal([]byte(d.section), d); err != nil {
		return nil, err
	}
	for _, extension := range d.Extensions {
		for _, c := range extension.Conditions {
			var err error
			if c.pattern, err = regexp.Compile(c.Expression); err != nil {
				return nil, fmt.Errorf("condition on %s: %w", c.Field, err)
			}
		}
	}
	return d, nil
}

// hunt runs the inline actions that apply to the channel, and returns the others.
func (d *dialplan) hunt(ch *channel) (plan []execution, found bool) {
	if ch.dialplan == "inline" {
		for _, step := range split(ch.destination, ',', 128) {
			name, data, _ := strings.Cut(step, ":")
			plan = append(plan, execution{name: name, data: data})
		}
		return plan, true
	}
	if ch.context != "public" {
		return nil, false
	}
	for _, extension := range d.Extensions {
		// The last condition to be tested decides whether the hunt is over.
		taken := false
		for _, c := range extension.Conditions {
			actions, matched := c.test(ch)
			for _, a := range actions {
				plan = ch.schedule(a, plan)
			}
			found, taken = found || len(actions) > 0, matched || len(actions) > 0
			if c.breaks(matched) {
				break
			}
		}
		if taken && !isTrue(extension.Continue) {
			break
		}
	}
	return plan, found
}

func (ch *channel) schedule(a action, plan []execution) []execution {
	e := execution{name: a.Application, data: a.Data}
	if !isTrue(a.Inline) {
		return append(plan, e)
	}
	if ch.start(e); ch.current() != nil {
		ch.finish()
	}
	return plan
}

func (c *condition) test(ch *channel) (actions []action, matched bool) {
	if c.Field == "" {
		return c.Actions, true
	}
	value := ch.get(c.Field)
	if strings.Contains(c.Field, "$") {
		value = ch.expand(c.Field)
	}
	groups := c.pattern.FindStringSubmatch(value)
	if groups == nil {
		return c.AntiActions, false
	}
	if !strings.Contains(c.Expression, "(") {
		return c.Actions, true
	}
	for _, a := range c.Actions {
		a.Data = capture.ReplaceAllStringFunc(a.Data, func(reference string) string {
			return at(groups, leadingInt(strings.Trim(reference, "${}")))
		})
		actions = append(actions, a)
	}
	return actions, true
}

func (c *condition) breaks(matched bool) bool {
	switch c.Break {
	case "never":
		return false
	case "always":
		return true
	case "on-true":
		return matched
	}
	return !matched
}
