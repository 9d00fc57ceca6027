package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/internal/sheet"
	"holdfast/routing"
)

// An entry is mod_callcenter's settings, or one of its queues, agents or tiers.
type entry struct {
	at place
	// listed is set if it comes from the running switch's database.
	listed bool
	// fields loses each one as it is taken, so that what remains is what was not understood.
	fields map[string]field
}

type field struct {
	text string
	at   place
}

func newEntry(at place) *entry { return &entry{at: at, fields: map[string]field{}} }

// take returns a field, or an empty one at the entry's own line.
func (e *entry) take(name string) field {
	f := e.fields[name]
	delete(e.fields, name)
	return field{strings.TrimSpace(f.text), cmp.Or(f.at, e.at)}
}

// leftOver notes the fields that nothing took. It does not repeat their values, which may be passwords.
func (c *callcenter) leftOver(e *entry, kind string) {
	for name, f := range e.fields {
		c.notes.add(f.at, "%.80q is left out: mod_callcenter has no such setting for %s", name, kind)
	}
}

// unreadable says why a value cannot be used as it stands, if so.
func unreadable(text string) string {
	if reference := globalReference.FindStringSubmatch(text); reference != nil {
		return "needs a global that is not known; add vars.xml to the files, or give --var " + reference[1] + "=VALUE"
	}
	if sheet.Undecoded(text) {
		return sheet.UndecodedAdvice
	}
	return ""
}

// name takes the field that identifies a queue or an agent. It returns "" if the entry must be left out.
func (c *callcenter) name(e *entry, kind string) string {
	name := e.take("name").text
	if err := routing.CheckName(name); err != nil {
		c.notes.add(e.at, "this %s is left out because of its name: %v", kind, err)
		return ""
	}
	if cause := unreadable(name); cause != "" {
		c.notes.add(e.at, "the %s's name is kept as written, but it %s", kind, cause)
	}
	return name
}

func (c *callcenter) number(e *entry, name string, fallback int) (int, place) {
	f := e.take(name)
	n, err := strconv.ParseInt(f.text, 10, 32)
	if err == nil && n >= 0 {
		return int(n), f.at
	}
	if f.text != "" {
		c.notes.add(f.at, "%s %.80q %s; %d is used", name, f.text, cmp.Or(unreadable(f.text), "is not a whole number from 0"), fallback)
	}
	return fallback, f.at
}

func (c *callcenter) seconds(e *entry, name string, fallback int, most time.Duration) (time.Duration, place) {
	n, at := c.number(e, name, fallback)
	d := time.Duration(n) * time.Second
	if d > most {
		c.notes.add(at, "%s is cut from %d to %.0f seconds, the most that Holdfast allows", name, n, most.Seconds())
	}
	return min(d, most), at
}

// flag reads a value as the switch does, to which whatever is not true is false.
func (c *callcenter) flag(e *entry, name string, fallback bool) (bool, place) {
	f := e.take(name)
	word := strings.ToLower(f.text)
	n, err := strconv.Atoi(word)
	switch {
	case word == "":
		return fallback, f.at
	case err == nil:
		return n != 0, f.at
	case slices.Contains([]string{"true", "t", "yes", "on", "enabled", "active", "allow"}, word):
		return true, f.at
	case !slices.Contains([]string{"false", "f", "no", "off", "disabled", "inactive", "disallow"}, word):
		c.notes.add(f.at, "%s %.80q %s; false is used", name, f.text, cmp.Or(unreadable(f.text), "is neither true nor false"))
	}
	return false, f.at
}
