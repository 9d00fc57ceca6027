package importer

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"holdfast/routing"
)

var (
	// A prefix may hold variables, whose braces do not close it.
	contactPrefix = regexp.MustCompile(`^\s*(?:\{((?:\$\{[^{}]*\}|[^{}])*)\}|\[([^\]]*)\]|<([^>]*)>)`)
	prefixSetting = regexp.MustCompile(`(?:'[^']*'|\\.|[^,])+`)
	registration  = regexp.MustCompile(`^\$\{sofia_contact[( ](?:[^/(){}]+/)?([^/(){}]+(?:\$?\$\{\w+\})?)\)?\}$`)
	// With no domain, the switch looks a user up in its global one.
	inGlobalDomain = regexp.MustCompile(`^(user/[^@]+)@\$?\$\{domain(?:_name)?\}$`)
	nextLeg        = regexp.MustCompile(`[,|]|:_:`)
)

// endpoint turns an agent's contact into one leg, with the settings that an endpoint may have.
func (c *callcenter) endpoint(contact field) (string, error) {
	address := c.fromGlobals(contact)
	var settings []string
	for prefix := contactPrefix.FindStringSubmatch(address); prefix != nil; prefix = contactPrefix.FindStringSubmatch(address) {
		settings = append(settings, prefixSetting.FindAllString(prefix[1]+prefix[2]+prefix[3], -1)...)
		address = address[len(prefix[0]):]
	}
	if next := nextLeg.FindStringIndex(address); next != nil {
		address = address[:next[0]]
		c.notes.add(contact.at, "only the contact's first leg is kept; to ring several phones, put them in a directory user's dial-string")
	}
	if address = strings.TrimSpace(address); registration.MatchString(address) {
		address = registration.ReplaceAllString(address, "user/$1")
		c.notes.add(contact.at, "sofia_contact becomes user/, which rings the directory's dial-string")
	}
	if inGlobalDomain.MatchString(address) {
		address = inGlobalDomain.ReplaceAllString(address, "$1")
		c.notes.add(contact.at, "the contact's domain is not known, so the switch's default one is used")
	}
	if address == "" {
		return "", errors.New("it is empty")
	}
	if cause := unreadable(address); cause != "" {
		return "", errors.New("it " + cause)
	}
	if err := routing.CheckEndpoint(address); err != nil {
		return "", err
	}
	return c.withSettings(address, settings, contact.at), nil
}

func (c *callcenter) withSettings(address string, settings []string, at place) string {
	endpoint := address
	var kept []string
	for _, setting := range settings {
		name, value, _ := strings.Cut(strings.TrimSpace(setting), "=")
		if name == "originate_timeout" { // Every setting now belongs to the leg, where this one has another name.
			name = "leg_timeout"
		}
		others := slices.DeleteFunc(slices.Clone(kept), func(s string) bool { return strings.HasPrefix(s, name+"=") })
		with := append(others, name+"="+strings.Trim(value, "'"))
		if candidate := "[" + strings.Join(with, ",") + "]" + address; routing.CheckEndpoint(candidate) == nil {
			endpoint, kept = candidate, with
		} else { // The value may be a password, so it is not repeated.
			c.notes.add(at, "the contact's variable %.80q is left out: an endpoint may not set it, or not to that value; set it in the switch's directory or gateway", name)
		}
	}
	return endpoint
}
