package acd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"holdfast/routing"
)

// recordFormat is the version of every stored value.
const recordFormat = 1

// ErrFormat means that the store holds a record that this release cannot read.
var ErrFormat = errors.New("unreadable record")

const (
	contactPrefix  = "contact/"
	agentPrefix    = "agent/"
	customerPrefix = "customer/"
	messagePrefix  = "message/"
	rowPrefix      = "row/"
	setupKey       = "setup"
	termKey        = "term"
	runsKey        = "runs"
)

type envelope[T any] struct {
	Format int `json:"v"`
	Data   *T  `json:"data"`
}

// encode returns the stored form of a record; nil stands for a deletion.
func encode[T any](record *T) []byte {
	if record == nil {
		return nil
	}
	return mustJSON(envelope[T]{recordFormat, record})
}

func mustJSON(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err) // Only our own plain types come here.
	}
	return text
}

func decode[T any](r Record) (*T, error) {
	if len(r.Value) == 0 {
		return nil, nil
	}
	var e envelope[T]
	err := json.Unmarshal(r.Value, &e)
	if e.Format > recordFormat {
		return nil, fmt.Errorf("%w: %q has format %d, from a newer release", ErrFormat, r.Key, e.Format)
	}
	if err != nil || e.Data == nil {
		return nil, fmt.Errorf("%w: %q is damaged", ErrFormat, r.Key)
	}
	return e.Data, nil
}

// A term is one worker's spell of dispatching. Writing a new one asks every
// node to re-assert its calls.
type term struct {
	Worker string    `json:"worker"`
	Began  time.Time `json:"began"`
}

// records is a set of decoded records, the service's own among them.
type records struct {
	routing.Records
	term *term
	runs *Runs
	rows map[string]*row
}

func decodeAll(stored []Record) (records, error) {
	all := records{Records: routing.NewRecords(), rows: map[string]*row{}}
	for _, r := range stored {
		var err error
		if key, is := strings.CutPrefix(r.Key, contactPrefix); is {
			all.Contacts[key], err = decode[routing.Contact](r)
		} else if id, is := strings.CutPrefix(r.Key, agentPrefix); is {
			all.Agents[id], err = decode[routing.Agent](r)
		} else if number, is := strings.CutPrefix(r.Key, customerPrefix); is {
			all.Customers[number], err = decode[routing.Customer](r)
		} else if place, is := strings.CutPrefix(r.Key, messagePrefix); is {
			all.Messages[place], err = decode[routing.Message](r)
		} else if key, is := strings.CutPrefix(r.Key, rowPrefix); is {
			all.rows[key], err = decode[row](r)
		} else if r.Key == setupKey {
			all.Setup, err = decode[routing.Setup](r)
		} else if r.Key == termKey {
			all.term, err = decode[term](r)
		} else if r.Key == runsKey {
			all.runs, err = decode[Runs](r)
		}
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

// A state is a tenant's records as of one position in the log.
type state struct {
	at       Position
	versions map[string]string
	floor    *routing.Floor
	term     term
	runs     Runs
	tables   tables
}

func newState() *state {
	return &state{versions: map[string]string{}, floor: routing.NewFloor(), tables: newTables()}
}

func (s *state) apply(at Position, stored []Record, decoded records) {
	s.at = at
	for _, r := range stored {
		if s.versions[r.Key] = r.Version; len(r.Value) == 0 {
			delete(s.versions, r.Key)
		}
	}
	s.floor.Apply(decoded.Records)
	if decoded.term != nil {
		s.term = *decoded.term
	}
	if decoded.runs != nil {
		s.runs = *decoded.runs
	}
	for key, r := range decoded.rows {
		s.tables.apply(key, r)
	}
}

// A draft is a change to a state, not yet committed.
type draft struct {
	*routing.Change
	// recorded is zero for a draft that tells again what a failover lost.
	recorded time.Time
	term     *term
	runs     *Runs
	rows     map[string]*row
}

// commit returns the commit that makes the draft, and whether it does anything.
func (s *state) commit(id, tenant string, d *draft) (Commit, bool) {
	c := Commit{ID: id, After: s.at, Events: encodeEvents(tenant, id, d.recorded, d.Events)}
	write := func(key string, value []byte) {
		c.Writes = append(c.Writes, Record{Key: key, Version: s.versions[key], Value: value})
	}
	for key, ct := range d.Contacts {
		write(contactPrefix+key, encode(ct))
	}
	for id, a := range d.Agents {
		write(agentPrefix+id, encode(a))
	}
	for number, customer := range d.Customers {
		write(customerPrefix+number, encode(customer))
	}
	for key, m := range d.Messages {
		write(messagePrefix+key, encode(m))
	}
	for key, r := range d.rows {
		write(rowPrefix+key, encode(r))
	}
	if d.Setup != nil {
		write(setupKey, encode(d.Setup))
	}
	if d.term != nil {
		write(termKey, encode(d.term))
	}
	if d.runs != nil {
		write(runsKey, encode(d.runs))
	}
	return c, len(c.Writes)+len(d.Events) > 0
}
