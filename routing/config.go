package routing

import (
	"regexp"
	"slices"
	"time"
)

// Config is a tenant's routing configuration, as a file describes it.
type Config struct {
	Queues  []Queue   `json:"queues"`
	Numbers []Number  `json:"numbers"`
	Hours   []Hours   `json:"hours,omitempty"`
	Classes []Class   `json:"classes,omitempty"`
	Site    Site      `json:"site,omitzero"`
	Agents  []Profile `json:"agents,omitempty"`

	Gateways    []Gateway    `json:"gateways,omitempty"`
	Departments []Department `json:"departments,omitempty"`
	Plugins     []Plugin     `json:"plugins,omitempty"`
	Analytics   Analytics    `json:"analytics,omitzero"`
}

// Skills gives a level to each skill: what an agent has, or the least that a queue asks.
type Skills map[string]int

// Meet reports whether s has every wanted skill, at its level or above.
func (s Skills) Meet(wanted Skills) bool {
	for skill, level := range wanted {
		if s[skill] < level {
			return false
		}
	}
	return true
}

// And returns the skills that meet both s and other.
func (s Skills) And(other Skills) Skills {
	if len(other) == 0 {
		return s
	}
	both := Skills{}
	for _, skills := range []Skills{s, other} {
		for skill, level := range skills {
			both[skill] = max(both[skill], level)
		}
	}
	return both
}

// A Destination is where a caller goes next. It has at most one of Queue, Menu,
// Back, Transfer and Callback; with none, the call ends.
type Destination struct {
	Queue string `json:"queue,omitempty"`
	// Menu is for numbers and menus only, and Back, to the menu above, for nested menus.
	Menu *Menu `json:"menu,omitempty"`
	Back bool  `json:"back,omitempty"`
	// Transfer is "EXTENSION [DIALPLAN [CONTEXT]]".
	Transfer string `json:"transfer,omitempty"`
	// Callback is for a queue's keys only.
	Callback bool `json:"callback,omitempty"`
	// Sound is played first.
	Sound string `json:"sound,omitempty"`
	// Skills and Priority are added to the call's own.
	Skills   Skills        `json:"skills,omitempty"`
	Priority time.Duration `json:"priority,omitempty"`
}

// A PhoneAction is what an agent does by dialling a number.
type PhoneAction string

// The actions of an agent's phone.
const (
	LogIn  PhoneAction = "login"
	Pause  PhoneAction = "pause"
	LogOut PhoneAction = "logout"
	// StandBy logs the agent in and keeps the line open, so that callers are bridged to it without a ring.
	StandBy PhoneAction = "standby"
)

// A Number sends its callers to a destination, or is an agent's action.
type Number struct {
	Number string `json:"number"`
	Destination
	Action PhoneAction `json:"action,omitempty"`
}

// A Menu lets a caller choose by one key.
type Menu struct {
	Prompt  string                 `json:"prompt"`
	Options map[string]Destination `json:"options"`
	// Timeout is the wait for a key after the prompt.
	Timeout time.Duration `json:"timeout"`
	// Retries is how often the prompt repeats after silence or a wrong key.
	Retries int `json:"retries"`
	// Default is for a caller who never chooses. It is never Back.
	Default Destination `json:"default"`
}

// A Class is a list of customers' numbers.
type Class struct {
	Name    string   `json:"name"`
	Numbers []string `json:"numbers"`
}

// The classes of a caller who is on no list.
const (
	NewCustomer       = "new"
	ReturningCustomer = "returning"
)

// Site holds the settings that belong to no one queue.
type Site struct {
	// Remember is how long a conversation makes a customer a returning one, with a last agent.
	Remember time.Duration  `json:"remember,omitempty"`
	Lookup   *Lookup        `json:"lookup,omitempty"`
	Callback *CallbackRules `json:"callback,omitempty"`
	Chat     *ChatRules     `json:"chat,omitempty"`

	// TimeZone is an IANA name, by which days are cut. Empty is UTC.
	TimeZone     string        `json:"time_zone,omitempty"`
	ServiceLevel *ServiceLevel `json:"service_level,omitempty"`
	Alerts       Thresholds    `json:"alerts,omitzero"`
	PauseReasons []string      `json:"pause_reasons,omitempty"`
	// Retention is how long history and recordings are kept. Zero keeps them all.
	Retention time.Duration `json:"retention,omitempty"`
}

// Location returns the site's time zone.
func (s Site) Location() *time.Location { return (&Schedule{Zone: s.TimeZone}).location() }

// DefaultRemember stands in for a Site.Remember of zero.
const DefaultRemember = 7 * 24 * time.Hour

// A Lookup is the site's HTTP service that gives a caller's class.
type Lookup struct {
	URL     string        `json:"url"`
	Timeout time.Duration `json:"timeout"`
	// Concurrency caps one node's requests in flight.
	Concurrency int `json:"concurrency"`
}

// CallbackRules say how callers are called back.
type CallbackRules struct {
	// Allow is a regular expression that a whole number must match.
	Allow string `json:"allow"`
	// Dial is a dial string, with {number} where the number goes.
	Dial string `json:"dial"`
	// CallerID is the number that the customer sees; the one that they dialled if empty.
	CallerID   string        `json:"caller_id,omitempty"`
	Attempts   int           `json:"attempts"`
	RetryDelay time.Duration `json:"retry_delay"`
	// Expire is how long after it was asked for a callback is given up.
	Expire time.Duration `json:"expire"`
}

// Allows reports whether the site may dial a number.
func (r *CallbackRules) Allows(number string) bool {
	if r == nil || !Identifies(number) {
		return false
	}
	matched, err := regexp.MatchString(`^(?:`+r.Allow+`)$`, number)
	return matched && err == nil
}

// Queue finds a queue by name.
func (c *Config) Queue(name string) (Queue, bool) {
	return find(c.Queues, func(q Queue) bool { return q.Name == name })
}

// Number finds a dialled number.
func (c *Config) Number(dialled string) (Number, bool) {
	return find(c.Numbers, func(n Number) bool { return n.Number == dialled })
}

func find[T any](items []T, match func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

// without returns a copy of the items that lacks one, or nil if no other is left.
func without[T comparable](items []T, gone T) (rest []T) {
	for _, item := range items {
		if item != gone {
			rest = append(rest, item)
		}
	}
	return rest
}
