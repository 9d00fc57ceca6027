package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"holdfast/internal/config"
	"holdfast/routing"
)

const (
	defaultOriginateTimeout = 60
	maxRingTimeout          = 10 * time.Minute
)

// CallcenterOptions say what mod_callcenter's files do not.
type CallcenterOptions struct {
	// Vars are the switch's globals. They win over those that the files set.
	Vars map[string]string
	// Encoding names that of files with no byte order mark. It is UTF-8 if empty.
	Encoding string
}

// A callcenter is everything that mod_callcenter was told.
type callcenter struct {
	preprocessor
	settings              *entry
	queues, agents, tiers []*entry
}

var (
	holdsEntries    = regexp.MustCompile(`<(document|configuration|settings|queue|agent|tier)`)
	ownHousekeeping = []string{
		"dbname", "odbc-dsn", "cc-instance-id", "debug", "reserve-agents",
		"truncate-tiers-on-load", "truncate-agents-on-load", "global-database-lock",
	}
)

// Callcenter imports callcenter.conf.xml, files of globals, and the output of
// "agent list" and "tier list", in any order. The notes are also comments in the YAML.
func Callcenter(paths []string, options CallcenterOptions) (Result, error) {
	c := &callcenter{settings: newEntry(place{})}
	c.preprocessor = preprocessor{CallcenterOptions: options, notes: notes{}, globals: map[string]string{}}
	if err := c.readAll(paths); err != nil {
		return Result{}, err
	}
	file := c.convert()
	result := Result{Notes: c.notes.list()}
	if len(file.Queues) == 0 {
		return result, errors.New("the files define no queue; give callcenter.conf.xml with what it includes, or the output of `callcenter_config tier list`")
	}
	var err error
	result.YAML, err = marshal(file, result.Notes)
	return result, err
}

func (c *callcenter) readAll(paths []string) error {
	type source struct{ path, text string }
	var globals, rest []source
	for _, path := range paths {
		text, err := c.read(path)
		switch {
		case err != nil:
		case !strings.HasPrefix(strings.TrimSpace(text), "<"):
			err = c.readLists(path, text)
		case holdsEntries.MatchString(xmlComment.ReplaceAllString(text, "")):
			rest = append(rest, source{path, text})
		default:
			globals = append(globals, source{path, text})
		}
		if err != nil {
			return err
		}
	}
	for _, s := range slices.Concat(globals, rest) {
		var doc document
		if err := c.process(&doc, s.path, s.text, 0); err != nil {
			return err
		}
		if err := c.readXML(&doc); err != nil {
			return err
		}
	}
	return nil
}

func (c *callcenter) convert() (file config.File) {
	ringTimeout := c.ringTimeout()
	queues := convertEach(c, c.queues, "queue", func(name string, e *entry) (routing.Queue, bool) {
		return c.queue(name, e, ringTimeout), true
	})
	agents := convertEach(c, c.agents, "agent", c.agent)
	c.addTiers(queues, agents, ringTimeout)
	file.Queues, file.Agents = queues.values(), agents.values()
	return file
}

func (c *callcenter) ringTimeout() time.Duration {
	for _, name := range ownHousekeeping {
		if _, given := c.settings.fields[name]; given {
			c.notes.add(c.settings.take(name).at, "%s is left out: it concerns only mod_callcenter's own workings", name)
		}
	}
	timeout, _ := c.seconds(c.settings, "agent-originate-timeout", defaultOriginateTimeout, maxRingTimeout)
	c.leftOver(c.settings, "the module")
	if timeout == 0 {
		return defaultOriginateTimeout * time.Second
	}
	return timeout
}

// A catalogue keeps things by name, in the order in which they came.
type catalogue[T any] struct {
	names  []string
	byName map[string]*T
}

func (c *catalogue[T]) add(name string, value T) {
	c.names, c.byName[name] = append(c.names, name), &value
}

func (c *catalogue[T]) values() (values []T) {
	for _, name := range c.names {
		values = append(values, *c.byName[name])
	}
	return values
}

// listedFirst puts what the running switch said ahead of what its files say.
func listedFirst(entries []*entry) []*entry {
	listed := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.listed })
	return append(listed, slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.listed })...)
}

// convertEach converts the first entry of each name.
func convertEach[T any](c *callcenter, entries []*entry, kind string, convert func(string, *entry) (T, bool)) *catalogue[T] {
	all, first := &catalogue[T]{byName: map[string]*T{}}, map[string]*entry{}
	for _, e := range listedFirst(entries) {
		name := c.name(e, kind)
		if winner := first[name]; winner != nil {
			c.superseded(e, winner, kind)
		} else if name != "" {
			first[name] = e
			if value, ok := convert(name, e); ok {
				all.add(name, value)
			}
		}
	}
	return all
}

func (c *callcenter) superseded(loser, winner *entry, kind string) {
	by := fmt.Sprint("the one at ", winner.at)
	if winner.listed && !loser.listed {
		by = "its row in " + winner.at.file
	}
	if loser.at != winner.at { // Else a file was both given and included.
		c.notes.add(loser.at, "this %s is defined twice, and %s is used", kind, by)
	}
}
