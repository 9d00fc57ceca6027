package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"holdfast/routing"
)

const maxSoundLength = 1024

var (
	bareNumber    = regexp.MustCompile(`^[+-]?[\d.]+$`)
	numberShape   = regexp.MustCompile(`^[!-~]{1,128}$`)
	transferShape = regexp.MustCompile(`^[\w+*#][\w+*#.@-]{0,127}( [\w.-]{1,128}){0,2}$`)
)

// entries returns a mapping's pairs, each key once.
func (r *reader) entries(n *node, what string) []pair {
	if n.kind != mapping {
		r.fault(n.Position, "%s must be a mapping, written as key: value", what)
		return nil
	}
	seen := make(map[string]*node, len(n.pairs))
	pairs := make([]pair, 0, len(n.pairs))
	for _, p := range n.pairs {
		if first := seen[p.key.text]; first == nil {
			seen[p.key.text], pairs = p.key, append(pairs, p)
		} else if !p.merged {
			r.fault(p.key.Position, "the key %s is already on line %d", show(p.key.text), first.Line)
		}
	}
	return pairs
}

// An object is a mapping with known keys. A key with a blank value counts as absent.
type object struct {
	*reader
	*node
	what   string
	fields map[string]*node
	// misspelt is set when a fault already explains why a key may be missing.
	misspelt bool
}

func (r *reader) object(n *node, what string, keys ...string) object {
	o := object{reader: r, node: n, what: what, fields: map[string]*node{}, misspelt: n.kind != mapping}
	for _, p := range r.entries(n, what) {
		switch key := p.key.text; {
		case slices.Contains(keys, key):
			if p.value.kind != blank {
				o.fields[key] = p.value
			}
		case what == wholeFile && strings.HasPrefix(key, "x-"): // A place for anchors.
		default:
			hint := r.suggest(key, keys)
			if o.misspelt = o.misspelt || hint != ""; hint == "" {
				hint = "; the keys are " + strings.Join(keys, ", ")
			}
			r.fault(p.key.Position, "unknown key %s in %s%s", show(key), what, hint)
		}
	}
	return o
}

func (o object) require(keys ...string) {
	for _, key := range keys {
		if o.fields[key] == nil && !o.misspelt {
			o.fault(o.Position, "%s needs %q", o.what, key)
		}
	}
}

// single returns a key's value if it is there and is a scalar, or nil.
func (o object) single(key string) *node { return o.scalar(o.fields[key], key) }

func (r *reader) scalar(n *node, what string) *node {
	if n != nil && n.kind != scalar {
		r.fault(n.Position, "%s must be a single value", what)
		return nil
	}
	return n
}

func (o object) list(key string, limit int) []*node {
	switch n := o.fields[key]; {
	case n == nil:
	case n.kind != list:
		o.fault(n.Position, `%s must be a list, each item starting with "- "`, key)
	case len(n.items) > limit:
		o.fault(n.Position, "there are %d %s, and the limit is %d", len(n.items), key, limit)
	default:
		return n.items
	}
	return nil
}

// checked returns a key's text, after reporting what check finds wrong with it.
func (o object) checked(key string, check func(string) string) string {
	n := o.single(key)
	if n == nil {
		return ""
	}
	if cause := check(n.text); cause != "" {
		o.fault(n.Position, "%s %s: %s", key, show(n.text), cause)
	}
	return n.text
}

func causeOf(check func(string) error) func(string) string {
	return func(text string) string {
		if err := check(text); err != nil {
			return err.Error()
		}
		return ""
	}
}

func checkSound(name string) string {
	switch {
	case len(name) > maxSoundLength:
		return "it is longer than " + strconv.Itoa(maxSoundLength) + " bytes"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "it holds a control character; write a path with backslashes in single quotes"
	case strings.Contains(name, "${"):
		return "sounds are played literally, so write out the value of ${...}"
	case strings.TrimSpace(name) != name:
		return "it starts or ends with a space"
	}
	for _, scheme := range soundScheme.FindAllStringSubmatch(name, -1) {
		if !slices.Contains(soundSchemes, scheme[1]) {
			return "it must be a file, or start with one of " + strings.Join(soundSchemes, "://, ") + "://"
		}
	}
	return ""
}

// Other schemes, such as shell_stream, run programs on the switch.
var (
	soundScheme  = regexp.MustCompile(`(\w*)://`)
	soundSchemes = []string{"local_stream", "tone_stream", "silence_stream", "file_string", "http", "https", "http_cache", "shout"}
)

func checkNumber(number string) string {
	if !numberShape.MatchString(number) {
		return "write it as the switch receives it, in 1 to 128 ASCII characters with no spaces"
	}
	return ""
}

func checkTransfer(target string) string {
	if target != "" && !transferShape.MatchString(target) || strings.Contains(strings.ToLower(target), " inline") {
		return `write EXTENSION [DIALPLAN [CONTEXT]], such as "9000 XML default", in letters, digits and _ . - (and + * # @ in the extension)`
	}
	return ""
}

func (o object) duration(key string, fallback, least, most time.Duration) time.Duration {
	n := o.single(key)
	if n == nil {
		return fallback
	}
	d, err := time.ParseDuration(n.text)
	switch {
	case err != nil && bareNumber.MatchString(n.text):
		o.fault(n.Position, "%s %s has no unit; add ms, s, m or h", key, show(n.text))
	case err != nil:
		o.fault(n.Position, "%s %s is not a duration such as 500ms, 20s, 10m or 1h30m", key, show(n.text))
	case d < least || d > most:
		o.fault(n.Position, "%s %s must be from %s to %s", key, show(n.text), formatDuration(least), formatDuration(most))
	}
	return d
}

func (r *reader) integer(n *node, what string, least, most int) int {
	value, err := strconv.Atoi(n.text)
	if err != nil || value < least || value > most {
		r.fault(n.Position, "%s must be a whole number from %d to %d", what, least, most)
	}
	return value
}

func (o object) skills() routing.Skills {
	n := o.fields["skills"]
	switch {
	case n == nil:
		return nil
	case n.kind != mapping:
		o.fault(n.Position, "skills must give each skill a level, as in {refunds: 2}")
		return nil
	case len(n.pairs) == 0:
		return nil
	}
	skills := routing.Skills{}
	for _, p := range o.entries(n, "skills") {
		if err := routing.CheckName(p.key.text); err != nil {
			o.fault(p.key.Position, "skill %s: %v", show(p.key.text), err)
		}
		skills[p.key.text] = o.integer(p.value, "a skill's level", 1, routing.MaxLevel)
	}
	if len(skills) > routing.MaxSkills {
		o.fault(n.Position, "there are %d skills, and the limit is %d", len(skills), routing.MaxSkills)
	}
	return skills
}
