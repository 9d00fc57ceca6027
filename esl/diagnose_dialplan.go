package esl

import (
	"encoding/xml"
	"errors"
	"net"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrDialplanUnread means that the switch would not print its dialplan, or printed too much.
var ErrDialplanUnread = errors.New("the switch's dialplan is not in its XML files, is malformed, or is over 1 MB")

// An Installation is one tenant's extensions in one context of a running switch.
type Installation struct {
	// Dialplan is what they were printed from, but for the fallback.
	Dialplan
	// Within is the context that holds them, which should be Dialplan.Context.
	Within string
	// Whole is set if those that take a call are there, in order.
	Whole bool
	// Current is set if this version would print the same.
	Current bool

	entry   extension
	earlier []extension
}

type dialplanSection struct {
	Contexts []dialplanContext `xml:"context"`
}

type dialplanContext struct {
	Name       string      `xml:"name,attr"`
	Extensions []extension `xml:"extension"`
}

type extension struct {
	Name       string `xml:"name,attr"`
	Continue   string `xml:"continue,attr"`
	Conditions []struct {
		Field      string `xml:"field,attr"`
		Expression string `xml:"expression,attr"`
		Break      string `xml:"break,attr"`
		Actions    []struct {
			Application string `xml:"application,attr"`
			Data        string `xml:"data,attr"`
			Inline      string `xml:"inline,attr"`
		} `xml:"action"`
	} `xml:"condition"`
}

// Installations reads the dialplan that the switch has loaded, which may be older than its files.
// A dialplan that is too large ends the exam, so ask for it last.
func (e *Exam) Installations(tenant string) (found []Installation, err error) {
	text := e.ask("xml_locate", "dialplan")
	if e.err != nil && !errors.Is(e.err, errOversized) {
		return nil, e.err
	}
	var section dialplanSection
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false // The switch's own parser is lenient.
	if decoder.Decode(&section) != nil {
		return nil, ErrDialplanUnread
	}
	for _, c := range section.Contexts {
		if in, ok := c.installation(tenant); ok {
			found = append(found, in)
		}
	}
	return found, nil
}

var (
	listedNumbers = regexp.MustCompile(`^\(\?:(.*)\)\|\^holdfast[\w-]*\$$`)
	listedNodes   = regexp.MustCompile(`^` + varNodes + `=([^$]+)$`)
	listedContext = regexp.MustCompile(`^` + varRetry + `=\S+ XML (\S+)$`)
	listedLimit   = regexp.MustCompile(`\+(\d+) holdfast-outage-`)
)

func (c dialplanContext) installation(tenant string) (in Installation, ok bool) {
	name := "holdfast"
	if tenant != "default" {
		name += "_" + tenant
	}
	enter, fallback, main := c.index(name+"-enter"), c.index(name+"-fallback"), c.index(name)
	in = Installation{Within: c.Name, Whole: 0 <= enter && enter < fallback && fallback < main}
	if !in.Whole {
		return in, max(enter, fallback, main) >= 0
	}
	in.entry, in.earlier = c.Extensions[enter], c.Extensions[:enter]
	loop := c.Extensions[main]
	seconds, _ := strconv.Atoi(loop.find(listedLimit)) // If it is missing, the extensions are not current.
	in.Dialplan = Dialplan{
		Numbers: in.entry.find(listedNumbers), Context: loop.find(listedContext),
		Tenant: tenant, OutageLimit: time.Duration(seconds) * time.Second,
	}
	for node := range strings.SplitSeq(loop.find(listedNodes), "|") {
		if colon := strings.LastIndex(node, ":"); colon > 0 {
			in.Nodes = append(in.Nodes, net.JoinHostPort(node[:colon], node[colon+1:]))
		}
	}
	var text strings.Builder
	var fresh dialplanContext
	if in.Write(&text) == nil && xml.Unmarshal([]byte("<context>"+text.String()+"</context>"), &fresh) == nil {
		in.Current = !slices.ContainsFunc([]string{name + "-enter", name + heldSuffix, name}, func(x string) bool {
			return c.index(x) < 0 || !reflect.DeepEqual(c.Extensions[c.index(x)], fresh.Extensions[fresh.index(x)])
		})
	}
	return in, true
}

func (c dialplanContext) index(name string) int {
	return slices.IndexFunc(c.Extensions, func(x extension) bool { return x.Name == name })
}

// find returns the pattern's group, from the first expression or action that it matches.
func (x extension) find(pattern *regexp.Regexp) string {
	for _, c := range x.Conditions {
		texts := []string{c.Expression}
		for _, action := range c.Actions {
			texts = append(texts, action.Data)
		}
		for _, text := range texts {
			if groups := pattern.FindStringSubmatch(text); groups != nil {
				return groups[1]
			}
		}
	}
	return ""
}

// taken returns the numbers that the extension is sure to match, whoever calls and whenever.
func (x extension) taken(numbers []string) []string {
	if len(x.Conditions) == 0 {
		return nil
	}
	numbers = slices.Clone(numbers)
	for _, c := range x.Conditions {
		pattern, err := regexp.Compile(c.Expression)
		if err != nil || strings.Trim(c.Field, "${}") != varDestination {
			return nil
		}
		numbers = slices.DeleteFunc(numbers, func(number string) bool { return !pattern.MatchString(number) })
	}
	return numbers
}

// Matched returns the numbers that the extensions take.
func (in Installation) Matched(numbers []string) []string { return in.entry.taken(numbers) }

// Shadow returns an earlier extension that takes some of those numbers first, and which.
func (in Installation) Shadow(numbers []string) (name string, taken []string) {
	numbers = in.Matched(numbers)
	for _, x := range in.earlier {
		if taken := x.taken(numbers); len(taken) > 0 && x.Continue != "true" {
			return x.Name, taken
		}
	}
	return "", nil
}
