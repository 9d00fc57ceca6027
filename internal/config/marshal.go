package config

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/routing"
)

var (
	plainWord = regexp.MustCompile(`^[A-Za-z/][\w./-]*$`)
	// Words that this or some other YAML reader takes for something other than text.
	reservedWord = regexp.MustCompile(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// Marshal writes a file that parses back equal. It spells out the defaults, and gives each agent one line.
func Marshal(file File) []byte {
	var w writer
	w.line("version: %d", Version)
	w.optional("", "tenant", file.Tenant)
	section(&w, "queues", file.Queues, w.queue)
	section(&w, "numbers", file.Numbers, w.number)
	section(&w, "agents", file.Agents, w.agent)
	return w.Bytes()
}

type writer struct{ bytes.Buffer }

func (w *writer) line(format string, args ...any) {
	w.Write(fmt.Appendf(w.AvailableBuffer(), format+"\n", args...))
}

func (w *writer) optional(indent, key, value string) {
	if value != "" {
		w.line("%s%s: %s", indent, key, quote(value))
	}
}

func section[T any](w *writer, key string, items []T, write func(T)) {
	if len(items) > 0 {
		w.line("%s:", key)
	}
	for _, item := range items {
		write(item)
	}
}

func (w *writer) queue(q routing.Queue) {
	w.line("  - name: %s", quote(q.Name))
	if len(q.Skills) > 0 {
		w.line("    skills: %s", braced(q.Skills, strconv.Itoa))
	}
	w.line("    ring_timeout: %s", formatDuration(q.RingTimeout))
	w.line("    retry_delay: %s", formatDuration(q.RetryDelay))
	w.line("    wrap_up: %s", formatDuration(q.WrapUp))
	w.line("    max_wait: %s", formatDuration(q.MaxWait))
	w.optional("    ", "music", q.Music)
	w.optional("    ", "max_wait_sound", q.MaxWaitSound)
	w.optional("    ", "max_wait_transfer", q.MaxWaitTransfer)
}

func (w *writer) number(n routing.Number) {
	w.line("  - number: %s", quote(n.Number))
	w.optional("    ", "queue", n.Queue)
	if m := n.Menu; m != nil {
		w.line("    menu:")
		w.line("      prompt: %s", quote(m.Prompt))
		w.line("      options: %s", braced(m.Options, quote))
		w.line("      timeout: %s", formatDuration(m.Timeout))
		w.line("      retries: %d", m.Retries)
		w.optional("      ", "default", m.Default)
	}
}

func (w *writer) agent(p routing.Profile) {
	skills := ""
	if len(p.Skills) > 0 {
		skills = ", skills: " + braced(p.Skills, strconv.Itoa)
	}
	w.line("  - {id: %s, endpoint: %s%s}", quote(p.ID), quote(p.Endpoint), skills)
}

func braced[V any](values map[string]V, format func(V) string) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, quote(key)+": "+format(values[key]))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// quote relies on every escape that Go writes for valid UTF-8 meaning the same in YAML.
func quote(text string) string {
	if plainWord.MatchString(text) && !reservedWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// formatDuration writes 10m rather than 10m0s.
func formatDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
