package routing

import (
	"slices"
	"time"
)

// Config is a tenant's routing configuration, as a file describes it.
type Config struct {
	Queues  []Queue   `json:"queues"`
	Numbers []Number  `json:"numbers"`
	Agents  []Profile `json:"agents"`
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

// A Queue holds contacts for the agents who have its skills.
type Queue struct {
	Name        string        `json:"name"`
	Skills      Skills        `json:"skills,omitempty"`
	RingTimeout time.Duration `json:"ring_timeout"`
	// RetryDelay is how long an agent rests after a ring that failed.
	RetryDelay time.Duration `json:"retry_delay"`
	WrapUp     time.Duration `json:"wrap_up"`
	MaxWait    time.Duration `json:"max_wait"`
	// Music and MaxWaitSound are built-in tones when empty.
	Music        string `json:"music,omitempty"`
	MaxWaitSound string `json:"max_wait_sound,omitempty"`
	// MaxWaitTransfer is "EXTENSION [DIALPLAN [CONTEXT]]", or empty to hang up.
	MaxWaitTransfer string `json:"max_wait_transfer,omitempty"`
}

// NewQueue returns a queue with the default settings.
func NewQueue(name string) Queue {
	return Queue{Name: name, RingTimeout: 20 * time.Second, RetryDelay: 2 * time.Second, MaxWait: 10 * time.Minute}
}

// A Number sends its callers to a queue or to a menu.
type Number struct {
	Number string `json:"number"`
	Queue  string `json:"queue,omitempty"`
	Menu   *Menu  `json:"menu,omitempty"`
}

// A Menu lets a caller choose a queue by one key.
type Menu struct {
	Prompt  string            `json:"prompt"`
	Options map[string]string `json:"options"`
	// Timeout is the wait for a key after the prompt.
	Timeout time.Duration `json:"timeout"`
	// Retries is how often the prompt repeats after silence or a wrong key.
	Retries int `json:"retries"`
	// Default is the queue of a caller who never chooses.
	Default string `json:"default"`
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
