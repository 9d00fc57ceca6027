package esl

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"
)

// DefaultOutageLimit is how long a caller hears the hold tone with no node
// before the dialplan's fallback takes them.
const DefaultOutageLimit = 2 * time.Minute

const (
	// hexDigits share new calls among the nodes, by the last digit of the call's UUID.
	hexDigits = "0123456789abcdef"
	// watchdog is how long the switch waits for a node that has accepted a
	// call before it tries the next. The switch rounds it down by up to a second.
	watchdog = 3 * time.Second
	// crowdPatience is that wait for a caller who comes back from a node or an outage, and the longest that a node
	// waits for a switch that is answering other calls. Giving up on either would add to the work that delays it.
	crowdPatience = 20 * time.Second
	// lapsBeforeTone is how often the switch tries every node before it
	// pauses. A node that cannot reach the store declines a call on its first lap.
	lapsBeforeTone = 2
	// quickTries follow those laps, 400 ms apart, to catch a node that is only restarting.
	quickTries = 10
	// retrySuffix ends the name of the extension through which a caller reconnects.
	retrySuffix = "-retry"
	// waitingTone is the soft pip that an agent hears while the other party is held or being rung.
	waitingTone = "tone_stream://v=-26;%(120,1880,350)"
)

var (
	//go:embed dialplan.xml.tmpl
	dialplanText     string
	dialplanTemplate = template.Must(template.New("dialplan").Funcs(template.FuncMap{"xml": html.EscapeString}).Parse(dialplanText))

	plainName   = regexp.MustCompile(`^[\w.-]+$`)
	nodeAddress = regexp.MustCompile(`^[\w.:-]+:\d{1,5}$`)
	destination = regexp.MustCompile(`^[\w.+*#@-]+( [\w.-]+){0,2}$`)
)

// Dialplan describes the extensions that hand calls to the nodes and bring
// them back when a node is lost.
type Dialplan struct {
	Nodes       []string      // HOST:PORT, as the switch reaches them
	Numbers     string        // a regular expression over the dialled number
	Context     string        // where the extensions are installed; "public" if empty
	Tenant      string        // "default" if empty
	Fallback    string        // "EXTENSION [DIALPLAN [CONTEXT]]"; a tone and a hang-up if empty
	OutageLimit time.Duration // DefaultOutageLimit if zero
}

// Write prints the <extension> elements.
func (d Dialplan) Write(w io.Writer) error {
	d.Context = cmp.Or(d.Context, "public")
	d.Tenant = cmp.Or(d.Tenant, "default")
	d.OutageLimit = cmp.Or(d.OutageLimit, DefaultOutageLimit)
	if err := d.check(); err != nil {
		return err
	}
	name, laps := extensionOf(d.Tenant), lapsBeforeTone*len(d.Nodes)
	return dialplanTemplate.Execute(w, map[string]any{
		"Plan":        d,
		"Name":        name,
		"Retry":       name + retrySuffix,
		"Held":        name + heldSuffix,
		"HoldTone":    holdTone,
		"WaitingTone": waitingTone,
		"NotOurs":     `^(?:[^h]|h[^o]|ho[^l]|hol[^d]|hold[^f]|.{0,4}$)`,
		"Shares":      d.shares(),
		"Laps":        laps,
		"ToneFrom":    laps + 1,
		"SlowFrom":    laps + 1 + quickTries,
		"Watchdog":    int(watchdog.Seconds()),
		"Patience":    int(crowdPatience.Seconds()),
		"OutageLimit": int(d.OutageLimit.Seconds()),
		"GoodbyeTone": goodbyeTone,
	})
}

func (d Dialplan) check() error {
	if len(d.Nodes) == 0 || len(d.Nodes) > len(hexDigits) {
		return fmt.Errorf("give 1 to %d nodes; put a TCP balancer in front of more", len(hexDigits))
	}
	for _, node := range d.Nodes {
		if !isAddress(node) {
			return fmt.Errorf("node %q is not HOST:PORT", node)
		}
	}
	if d.Numbers == "" {
		return errors.New("give the numbers, as a regular expression such as ^500[01]$")
	}
	numbers, err := regexp.Compile(d.Numbers)
	if err != nil {
		return fmt.Errorf("numbers: %w", err)
	}
	if strings.Contains(d.Numbers, "^+") {
		return errors.New(`numbers: write a plus sign as \+`)
	}
	if to := strings.Fields(d.Fallback); len(to) > 0 && numbers.MatchString(to[0]) && (len(to) < 3 || to[2] == d.Context) {
		return fmt.Errorf("fallback %q is one of the numbers, so its callers would come straight back", d.Fallback)
	}
	for _, name := range []string{d.Context, d.Tenant} {
		if !plainName.MatchString(name) {
			return fmt.Errorf("%q may hold only letters, digits, dots, hyphens and underscores", name)
		}
	}
	if d.Fallback != "" && !destination.MatchString(d.Fallback) {
		return fmt.Errorf("fallback %q is not EXTENSION [DIALPLAN [CONTEXT]]", d.Fallback)
	}
	if d.OutageLimit < time.Second {
		return errors.New("the outage limit must be at least 1s")
	}
	return nil
}

func isAddress(text string) bool {
	_, port, err := net.SplitHostPort(text)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil && number > 0 && nodeAddress.MatchString(socketAddress(text))
}

// socketAddress spells an address for the socket application, which splits at
// the last colon and knows no brackets.
func socketAddress(node string) string {
	return strings.NewReplacer("[", "", "]", "").Replace(node)
}

// A share is the calls that try the nodes in one order.
type share struct {
	Ending string // matches their UUIDs; the last share takes all that are left
	Order  string
}

func (d Dialplan) shares() []share {
	n := len(d.Nodes)
	shares := make([]share, n)
	for i := range shares {
		shares[i].Order = socketAddress(strings.Join(slices.Concat(d.Nodes[i:], d.Nodes[:i]), "|"))
		if i < n-1 {
			shares[i].Ending = ".*[" + hexDigits[i*len(hexDigits)/n:(i+1)*len(hexDigits)/n] + "]$"
		}
	}
	return shares
}

func extensionOf(tenant string) string {
	if tenant == "default" {
		return "holdfast"
	}
	return "holdfast_" + tenant
}

// UsualEntry returns the extension by which a tenant's callers enter a queue, if its dialplan is in the default context.
func UsualEntry(tenant string) string { return extensionOf(tenant) + " XML public" }
