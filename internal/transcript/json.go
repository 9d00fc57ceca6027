package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// lists names the keys under which a conversation may hold its messages, or a file its conversations.
var lists = strings.Fields("messages turns items records conversations dialogue transcript utterances original")

// readJSON reads any number of values, so JSON Lines too.
func (o Options) readJSON(text string) ([]line, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	w := walker{Options: o, shapes: map[string]map[string]int{}}
	for {
		var value any
		start := decoder.InputOffset()
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return w.lines, nil
		} else if err != nil {
			at := len(text) - len(strings.TrimLeft(text[start:], " \t\n"))
			return nil, fmt.Errorf("the JSON that starts on line %d: %w", 1+strings.Count(text[:at], "\n"), err)
		}
		w.walk(value, map[string]string{})
	}
}

type walker struct {
	Options
	lines         []line
	conversations int
	// shapes remembers where the fields are among each set of keys.
	shapes map[string]map[string]int
}

// walk gathers a value's messages, each with the fields of the conversation that it is in.
func (w *walker) walk(value any, outer map[string]string) {
	l := line{place: fmt.Sprint("record ", len(w.lines)+1), fields: maps.Clone(outer)}
	switch v := value.(type) {
	case []any:
		if len(v) != 2 || scalar(v[0]) == "" {
			for _, item := range v {
				w.walk(item, outer)
			}
			return
		}
		l.fields["from"], l.fields["text"] = scalar(v[0]), scalar(v[1])
	case map[string]any:
		if v["specversion"] != nil {
			l.event, _ = json.Marshal(v) // It came from JSON.
			break
		}
		keys := slices.Sorted(maps.Keys(v))
		shape := strings.Join(keys, "\x00")
		if w.shapes[shape] == nil {
			w.shapes[shape] = w.columns(keys)
		}
		own := map[string]string{}
		for field, i := range w.shapes[shape] {
			own[field] = scalar(v[keys[i]])
		}
		maps.Copy(l.fields, own)
		for _, name := range lists {
			if items, isList := v[name].([]any); isList && own["text"] == "" {
				w.conversations++
				if own["conversation"] == "" {
					if l.fields["conversation"] = own["id"]; own["id"] == "" {
						l.fields["conversation"] = fmt.Sprint(w.conversations)
					}
				}
				maps.DeleteFunc(l.fields, func(field, _ string) bool { return field == "id" || field == "type" || field == "time" })
				w.walk(items, l.fields)
				return
			}
		}
	}
	w.lines = append(w.lines, l)
}

func scalar(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case json.Number:
		return v.String()
	}
	return ""
}
