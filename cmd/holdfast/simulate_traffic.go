package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"holdfast/internal/calllog"
	"holdfast/internal/simulate"
	"holdfast/routing"
)

// traffic holds the flags that say where a simulation's calls come from.
type traffic struct {
	calllog.Options
	log, zone, start                        string
	columns, queues, rates, talks, patience []string
	length                                  time.Duration
	seed                                    uint64
}

func (t *traffic) bind(flags *pflag.FlagSet) {
	flags.StringVar(&t.log, "calls", "", "a call log to replay")
	flags.StringArrayVar(&t.columns, "column", nil, "a log's own heading for a column, as in talk_seconds=Duration; repeat it for each")
	flags.StringArrayVar(&t.queues, "queue", nil, "the queue that takes a log's calls, as [LOGGED=]QUEUE; repeat it for each")
	flags.StringVar(&t.Dates, "dates", "", "how a log's arrivals are written, if it does not show: "+strings.Join(calllog.DateStyles, ", "))
	flags.StringVar(&t.Decimal, "decimal", "", "a log's decimal mark, if it does not show: point or comma")
	flags.StringVar(&t.Sheet, "sheet", "", "the sheet to read, if a workbook has several logs")
	flags.StringVar(&t.Encoding, "encoding", "", encodingUsage)
	flags.StringArrayVar(&t.rates, "rate", nil, "generate Poisson arrivals, as [QUEUE=]CALLS_PER_HOUR; repeat it for each")
	flags.DurationVar(&t.length, "duration", 24*time.Hour, "how long generated calls go on arriving")
	flags.StringArrayVar(&t.talks, "talk", nil, "the mean talk time of calls that have none, as [QUEUE=]3m; repeat it for each")
	flags.StringArrayVar(&t.patience, "patience", nil, "the mean patience of calls that have none, as [QUEUE=]5m (default: they never give up)")
	flags.Uint64Var(&t.seed, "seed", 1, "chooses the random numbers")
	flags.StringVar(&t.zone, "zone", "", "the time zone of times that name none (default: the configuration's)")
	flags.StringVar(&t.start, "start", "2024-01-01 00:00", "when generated calls begin, and what arrivals in seconds count from")
}

func (t *traffic) check(flags *pflag.FlagSet) error {
	if (t.log == "") == (len(t.rates) == 0) {
		return errors.New("give either --calls, to replay a log, or --rate, to generate calls")
	}
	needs, others := "--calls", []string{"column", "queue", "dates", "decimal", "sheet", "encoding"}
	if t.log != "" {
		needs, others = "--rate", []string{"duration"}
	}
	if i := slices.IndexFunc(others, flags.Changed); i >= 0 {
		return fmt.Errorf("--%s goes only with %s", others[i], needs)
	}
	return nil
}

func (t *traffic) describe() string {
	if t.log != "" {
		return t.log
	}
	return fmt.Sprint("Poisson arrivals with seed ", t.seed)
}

// calls reads or generates the calls, for the queues of the first configuration.
func (t *traffic) calls(path string, c *routing.Config, note func(...any)) (calls []simulate.Call, err error) {
	if err := t.setStart(c); err != nil {
		return nil, err
	}
	rates, rateErr := byQueue("--rate", t.rates, c, parseRate)
	talks, talkErr := byQueue("--talk", t.talks, c, parseMean)
	patience, patienceErr := byQueue("--patience", t.patience, c, parseMean)
	if err := errors.Join(rateErr, talkErr, patienceErr); err != nil {
		return nil, err
	}
	streamOf := func(queue string) simulate.Stream {
		return simulate.Stream{Queue: queue, PerHour: rates[queue], Talk: talks[queue], Patience: patience[queue]}
	}
	if t.log == "" {
		var streams []simulate.Stream
		for _, queue := range slices.Sorted(maps.Keys(rates)) {
			streams = append(streams, streamOf(queue))
		}
		calls, err = simulate.Poisson(streams, t.Start.UTC(), t.length, t.seed)
	} else if calls, err = t.read(note); err == nil {
		var strays []string
		renames := assignments(t.queues)
		if calls, strays, err = simulate.Assign(calls, c, renames); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		} else if len(strays) > 0 && len(c.Queues) > 1 { // One of them may be a misspelling of another queue.
			note(fmt.Sprintf("%s: queue %q takes the calls of %.40q", t.log, renames[""], strays[:min(len(strays), simulate.MostNamed)]))
		}
	}
	if err != nil {
		return nil, err
	}
	borrowed, err := simulate.Complete(calls, streamOf, t.seed)
	if borrowed > 0 {
		note(fmt.Sprintf("%s: a talk time is drawn from the other calls for %s with none", t.log, counted(borrowed, "call")))
	}
	return calls, err
}

func (t *traffic) read(note func(...any)) ([]simulate.Call, error) {
	t.Columns = assignments(t.columns)
	calls, notes, err := calllog.Read(t.log, t.Options)
	for _, text := range notes {
		note(text)
	}
	return calls, err
}

func (t *traffic) setStart(c *routing.Config) error {
	zone, err := time.LoadLocation(cmp.Or(t.zone, zoneOf(c)))
	if err != nil {
		return fmt.Errorf("--zone: %q is not a time zone, such as Europe/London", t.zone)
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime} {
		if t.Start, err = time.ParseInLocation(layout, strings.Replace(t.start, "T", " ", 1), zone); err == nil {
			return nil
		}
	}
	return fmt.Errorf("--start: %q is not a time such as \"2026-01-05 09:00\"", t.start)
}

// zoneOf returns the site's time zone, or else that of its first hours or shifts.
func zoneOf(c *routing.Config) string {
	zone := c.Site.TimeZone
	for _, hours := range c.Hours {
		zone = cmp.Or(zone, hours.Zone)
	}
	for _, p := range c.Agents {
		if p.Shifts != nil {
			zone = cmp.Or(zone, p.Shifts.Zone)
		}
	}
	return zone
}

// assignments reads flags of the form [NAME=]VALUE. One without a name is under "".
func assignments(flags []string) map[string]string {
	values := map[string]string{}
	for _, flag := range flags {
		i := strings.LastIndexByte(flag, '=')
		values[flag[:max(i, 0)]] = flag[i+1:]
	}
	return values
}

// byQueue gives each queue its own value, or else the one without a name.
func byQueue[T any](flag string, flags []string, c *routing.Config, parse func(string) (T, error)) (map[string]T, error) {
	values, given := map[string]T{}, assignments(flags)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, err := parse(given[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		if _, exists := c.Queue(name); name != "" && !exists {
			return nil, fmt.Errorf("%s: there is no queue %q", flag, name)
		}
		for _, q := range c.Queues {
			if name == "" || name == q.Name {
				values[q.Name] = value
			}
		}
	}
	return values, nil
}

func parseRate(text string) (float64, error) {
	if rate, err := strconv.ParseFloat(text, 64); err == nil && rate >= 0 {
		return rate, nil
	}
	return 0, fmt.Errorf("%q is not a number of calls in an hour", text)
}

func parseMean(text string) (time.Duration, error) {
	if mean, err := time.ParseDuration(text); err == nil && mean > 0 && mean <= simulate.MaxLength {
		return mean, nil
	}
	return 0, fmt.Errorf("%q is not a time such as 180s or 3m, of up to a week", text)
}
