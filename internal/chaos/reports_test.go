//go:build real

package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"holdfast/internal/chaos/check"
	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// ask calls REST for a tenant, until it succeeds.
func (s *site) ask(tn *tenant, method, path string, query url.Values, body string, answer any) {
	query.Set("tenant", tn.name)
	s.hub.Await(path+" answers", func() error {
		request, err := http.NewRequestWithContext(s.Context(), method, s.hub.API.URL+path+"?"+query.Encode(), strings.NewReader(body))
		require.NoError(s, err)
		request.Header.Set("Authorization", "Bearer "+testcluster.Token)
		response, err := s.hub.API.HTTP.Do(request)
		if err != nil {
			return err
		}
		text, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode >= 300 {
			return errors.Join(err, errors.New(string(text)))
		}
		return json.Unmarshal(text, answer)
	})
}

// reports reads each tenant's totals, and every call's record.
func (s *site) reports() *check.Reports {
	r := &check.Reports{Totals: check.Tally{}, Records: map[string]check.Tally{}}
	for _, tn := range s.tenants {
		// The run may cross midnight.
		days := url.Values{"from": {s.began.UTC().AddDate(0, 0, -1).Format(time.DateOnly)}, "to": {time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly)}}
		figure := func(of, name string) check.Figure { return check.Figure{Tenant: tn.name, Of: of, Name: name} }
		var byQueue, byAgent struct {
			Items []map[string]any
			Total struct{ Calls int }
		}
		s.ask(tn, "GET", "/v1/reports/queues", days, "", &byQueue)
		s.ask(tn, "GET", "/v1/reports/agents", days, "", &byAgent)
		r.Totals[figure("", check.Called)] = byQueue.Total.Calls
		keep := func(rows []map[string]any, of string, names ...string) {
			for _, row := range rows {
				for _, name := range names {
					r.Totals[figure(row[of].(string), name)] = int(row[name].(float64))
				}
			}
		}
		keep(byQueue.Items, "queue", check.Offered, check.Answered, check.Abandoned)
		keep(byAgent.Items, "agent", check.Rung, check.Handled)

		for _, ct := range s.pastContacts(tn, days) {
			if r.Records[ct.Caller] == nil {
				r.Records[ct.Caller] = check.Tally{}
			}
			ct.count(func(of, name string) { r.Records[ct.Caller][figure(of, name)]++ })
		}
	}
	return r
}

type pastContact struct {
	Caller, Direction string
	Visits            []struct {
		Queue, Outcome string
		Joined         string `json:"joined_at"`
		Answered       string `json:"answered_at"`
		Rounds         []struct{ Agent, Result string }
	}
}

func (s *site) pastContacts(tn *tenant, query url.Values) (all []pastContact) {
	query.Set("medium", "call")
	for query.Set("limit", "1000"); ; {
		var page struct {
			Items []pastContact
			Next  string `json:"next_cursor"`
		}
		s.ask(tn, "GET", "/v1/history/contacts", query, "", &page)
		if all = append(all, page.Items...); page.Next == "" {
			return all
		}
		query.Set("cursor", page.Next)
	}
}

// count follows the manual's definitions.
func (ct pastContact) count(add func(of, name string)) {
	inbound := ct.Direction == "inbound"
	if inbound {
		add("", check.Called)
	}
	for _, v := range ct.Visits {
		if inbound && v.Joined != "" {
			if add(v.Queue, check.Offered); v.Answered != "" {
				add(v.Queue, check.Answered)
			} else if v.Outcome == "abandoned" {
				add(v.Queue, check.Abandoned)
			}
		}
		for _, round := range v.Rounds {
			if add(round.Agent, check.Rung); round.Result == "answered" {
				add(round.Agent, check.Handled)
			}
		}
	}
}

// awaitMarks waits until a table of marks says that each partition has been fed up to these offsets.
func (s *site) awaitMarks(table string, ends map[int32]int64) {
	testserver.Until(s, table+" reach the topic's end", func() error {
		conn, err := pgx.Connect(s.Context(), s.postgres.URL)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(s.Context()) }() // It has only read.
		for partition, end := range ends {
			var mark string
			err := conn.QueryRow(s.Context(), "SELECT mark FROM "+table+" WHERE stream = $1", fmt.Sprint("kafka/", partition)).Scan(&mark)
			if err != nil || !strings.HasPrefix(mark, fmt.Sprint("v1 ", end, " ")) {
				return errors.Join(err, fmt.Errorf("partition %d ends at %d, and its mark is %q", partition, end, mark))
			}
		}
		return nil
	})
}

// feeder returns the analytics process whose turn it is.
func (s *site) feeder() (feeder *testcluster.Holdfast) {
	testserver.Until(s, "history is being fed", func() error {
		for _, feeder = range s.analysts {
			if feeder.Metric(`holdfast_feed_up{consumer="history"}`) == 1 {
				return nil
			}
		}
		return errors.New("no process says so")
	})
	return feeder
}

var analyticsKilled = &fault{check.Kind{Name: "analytics killed", Harmless: true}, func(s *site, _ *check.Fault) func() {
	feeder := s.feeder()
	feeder.Kill()
	return feeder.Start
}}

var analyticsFrozen = &fault{check.Kind{Name: "analytics frozen", Harmless: true}, func(s *site, _ *check.Fault) func() {
	feeder := s.feeder()
	feeder.Freeze()
	return feeder.Thaw
}}

var postgresKilled = &fault{check.Kind{Name: "PostgreSQL killed", Harmless: true}, func(s *site, _ *check.Fault) func() {
	s.postgres.Kill()
	return s.postgres.Start
}}
