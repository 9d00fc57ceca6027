package config

import (
	"strconv"
	"strings"
	"time"

	"holdfast/routing"
)

const (
	wholeFile = "the file"
	// menuKeys is in the order in which a menu's default is chosen.
	menuKeys = "1234567890*#"

	defaultMenuTimeout = 5 * time.Second
	defaultMenuRetries = 2
	maxMenuRetries     = 10
)

type definition struct{ kind, name string }

func (r *reader) file(root *node) (file File) {
	if !r.readable(root) {
		return file
	}
	r.defined = map[definition]Position{}
	o := r.object(root, wholeFile, "version", "tenant", "queues", "numbers", "agents")
	if n := o.single("tenant"); n != nil {
		if file.Tenant = n.text; len(n.text) > routing.MaxNameLength {
			r.fault(n.Position, "tenant %s is too long", show(n.text))
		} else if err := routing.CheckTenant(n.text); err != nil {
			r.fault(n.Position, "%v", err)
		}
	}
	if n := o.fields["queues"]; n == nil && !o.misspelt || n != nil && n.kind == list && len(n.items) == 0 {
		r.fault(root.Position, "there are no queues; the file needs at least one")
	}
	for _, n := range o.list("queues", MaxQueues) {
		file.Queues = append(file.Queues, r.queue(n))
	}
	for _, n := range o.list("numbers", MaxNumbers) {
		file.Numbers = append(file.Numbers, r.number(n))
	}
	for _, n := range o.list("agents", MaxAgents) {
		file.Agents = append(file.Agents, r.agent(n))
	}
	return file
}

// readable checks the version before anything else, since a newer file's keys would all look like mistakes.
func (r *reader) readable(root *node) bool {
	for _, p := range root.pairs {
		if p.key.text != "version" || p.value.kind == blank {
			continue
		}
		if version, _ := strconv.Atoi(p.value.text); version > Version {
			r.fault(p.value.Position, "version %d needs a newer Holdfast; this one reads version %d", version, Version)
			return false
		} else if version < 1 {
			r.fault(p.value.Position, "version must be %d", Version)
		}
	}
	return true
}

// identity returns the key that names an object, which no other of its kind may share.
func (o object) identity(kind, key string, check func(string) string) string {
	o.require(key)
	name := o.checked(key, check)
	if name == "" {
		return ""
	}
	if first, taken := o.defined[definition{kind, name}]; taken {
		o.fault(o.Position, "%s %s is already defined on line %d", kind, show(name), first.Line)
	} else {
		o.defined[definition{kind, name}] = o.Position
	}
	return name
}

func (r *reader) queue(n *node) routing.Queue {
	o := r.object(n, "a queue", "name", "skills", "ring_timeout", "retry_delay", "wrap_up", "max_wait", "music", "max_wait_sound", "max_wait_transfer")
	q := routing.NewQueue(o.identity("queue", "name", causeOf(routing.CheckName)))
	q.Skills = o.skills()
	q.RingTimeout = o.duration("ring_timeout", q.RingTimeout, time.Second, 10*time.Minute)
	q.RetryDelay = o.duration("retry_delay", q.RetryDelay, 100*time.Millisecond, time.Hour)
	q.WrapUp = o.duration("wrap_up", q.WrapUp, 0, time.Hour)
	q.MaxWait = o.duration("max_wait", q.MaxWait, time.Second, 24*time.Hour)
	q.Music = o.checked("music", checkSound)
	q.MaxWaitSound = o.checked("max_wait_sound", checkSound)
	q.MaxWaitTransfer = o.checked("max_wait_transfer", checkTransfer)
	if q.MaxWaitSound != "" && q.MaxWaitTransfer != "" {
		r.fault(o.fields["max_wait_transfer"].Position, "give max_wait_sound or max_wait_transfer, not both: the sound announces a hang-up")
	}
	if q.Name != "" && len(q.Name) <= 4*routing.MaxNameLength {
		r.queues = append(r.queues, q.Name)
	}
	return q
}

// destination returns the name of the queue that a value leads to.
func (r *reader) destination(n *node, what string) string {
	if n = r.scalar(n, what); n == nil {
		return ""
	}
	// With no queue read at all, that fault has been reported and explains this one.
	if _, known := r.defined[definition{"queue", n.text}]; !known && len(r.queues) > 0 {
		r.fault(n.Position, "%s leads to no queue: none is named %s%s", what, show(n.text), r.suggest(n.text, r.queues))
	}
	return n.text
}

func (r *reader) number(n *node) routing.Number {
	o := r.object(n, "a number", "number", "queue", "menu")
	number := routing.Number{Number: o.identity("number", "number", checkNumber)}
	switch queue, menu := o.fields["queue"], o.fields["menu"]; {
	case queue != nil && menu != nil:
		r.fault(n.Position, "number %s has both a queue and a menu; give it one", show(number.Number))
	case queue != nil:
		number.Queue = r.destination(queue, "number "+show(number.Number))
	case menu != nil:
		number.Menu = r.menu(menu)
	case !o.misspelt:
		r.fault(n.Position, "number %s has neither a queue nor a menu; give it one", show(number.Number))
	}
	return number
}

func (r *reader) menu(n *node) *routing.Menu {
	o := r.object(n, "a menu", "prompt", "options", "timeout", "retries", "default")
	o.require("prompt", "options")
	menu := &routing.Menu{
		Prompt:  o.checked("prompt", checkPrompt),
		Timeout: o.duration("timeout", defaultMenuTimeout, 100*time.Millisecond, time.Minute),
		Retries: defaultMenuRetries,
		Default: r.destination(o.fields["default"], "the menu's default"),
	}
	if retries := o.fields["retries"]; retries != nil {
		menu.Retries = r.integer(retries, "retries", 0, maxMenuRetries)
	}
	if options := o.fields["options"]; options != nil {
		menu.Options = r.options(options)
	}
	for _, key := range menuKeys {
		if menu.Default == "" {
			menu.Default = menu.Options[string(key)]
		}
	}
	return menu
}

func checkPrompt(name string) string {
	if name == "" {
		return "it is empty"
	}
	return checkSound(name)
}

func (r *reader) options(n *node) map[string]string {
	if n.kind == mapping && len(n.pairs) == 0 {
		r.fault(n.Position, "the menu leads to no queue: it has no options")
	}
	options := map[string]string{}
	for _, p := range r.entries(n, "options") {
		key := p.key.text
		if len(key) != 1 || !strings.Contains(menuKeys, key) {
			r.fault(p.key.Position, `menu key %s must be one of 0 to 9, "*" and "#"`, show(key))
		}
		if p.value.kind == blank {
			r.fault(p.key.Position, "menu key %s leads to no queue", show(key))
			continue
		}
		options[key] = r.destination(p.value, "menu key "+show(key))
	}
	return options
}

func (r *reader) agent(n *node) routing.Profile {
	o := r.object(n, "an agent", "id", "endpoint", "skills")
	o.require("endpoint")
	return routing.Profile{
		ID:       o.identity("agent", "id", causeOf(routing.CheckName)),
		Endpoint: o.checked("endpoint", causeOf(routing.CheckEndpoint)),
		Skills:   o.skills(),
	}
}
