package routing

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what one agent or queue may hold.
const (
	MaxNameLength     = 128
	MaxEndpointLength = 512
	MaxSkills         = 1000
	MaxLevel          = 1000
)

var (
	// One leg: optional [name=value,...] settings, then TYPE/ADDRESS.
	endpointShape = regexp.MustCompile(`^(\[\w[\w-]*=[\w.:@+/;-]*(,\w[\w-]*=[\w.:@+/;-]*)*\])?[\w.]+/[\pL\pN_.:@+*#%/;=~!?&^\[\]-]+$`)
	// Many of the switch's variables run commands, so an endpoint may set only these.
	allowedSetting = regexp.MustCompile(`^(leg_(timeout|progress_timeout|delay_start)|(call|originate|progress)_timeout|sip_h_[\w-]+|sip_(auto_answer|cid_type|invite_domain|transport)|alert_info|presence_id|(absolute_)?codec_string|rtp_secure_media|media_webrtc|origination_(caller_id_(name|number)|privacy)|accountcode|X-[\w-]+)=`)
	// The loopback endpoint can be told to run applications.
	runsApplication = regexp.MustCompile(`(?i)loopback/(app=|.*/inline)`)
	tenantShape     = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)
)

// CheckTenant says why a name cannot be a tenant's.
func CheckTenant(name string) error {
	if !tenantShape.MatchString(name) {
		return fmt.Errorf("tenant %q must be 1 to 63 lower-case letters, digits, hyphens or underscores", name)
	}
	return nil
}

// CheckName says why a text cannot name an agent, a queue or a skill.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("it is empty")
	case utf8.RuneCountInString(name) > MaxNameLength:
		return fmt.Errorf("it is longer than %d characters", MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("it holds a control character")
	case strings.TrimSpace(name) != name:
		return errors.New("it starts or ends with a space")
	}
	return nil
}

// CheckEndpoint says why a text cannot be an agent's dial string.
func CheckEndpoint(endpoint string) error {
	switch {
	case len(endpoint) > MaxEndpointLength:
		return fmt.Errorf("it is longer than %d bytes", MaxEndpointLength)
	case !endpointShape.MatchString(endpoint) || strings.Contains(endpoint, ":_:"):
		return errors.New("it must be one dial string, such as user/1001 or [leg_timeout=10]sofia/gateway/trunk/5550100, with no spaces, quotes, braces or variables")
	case runsApplication.MatchString(endpoint):
		return errors.New("it runs an application on the switch")
	}
	if settings, _, _ := strings.Cut(endpoint, "]"); strings.HasPrefix(settings, "[") {
		for setting := range strings.SplitSeq(settings[1:], ",") {
			if !allowedSetting.MatchString(setting) {
				return fmt.Errorf("it sets a variable that an endpoint may not: %s; put that in the switch's directory or gateway", setting)
			}
		}
	}
	return nil
}

// Check says what is wrong with the skills.
func (s Skills) Check() error {
	if len(s) > MaxSkills {
		return fmt.Errorf("more than %d skills", MaxSkills)
	}
	for _, skill := range slices.Sorted(maps.Keys(s)) {
		if err := CheckName(skill); err != nil {
			return fmt.Errorf("skill %q: %w", skill, err)
		}
		if s[skill] < 1 || s[skill] > MaxLevel {
			return fmt.Errorf("skill %q: the level must be from 1 to %d", skill, MaxLevel)
		}
	}
	return nil
}

// Check says what is wrong with the profile.
func (p Profile) Check() error {
	if err := CheckName(p.ID); err != nil {
		return fmt.Errorf("id: %w", err)
	}
	if err := CheckEndpoint(p.Endpoint); err != nil {
		return fmt.Errorf("endpoint: %w", err)
	}
	return p.Skills.Check()
}
