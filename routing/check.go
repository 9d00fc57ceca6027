package routing

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Limits on what one agent or queue may hold.
const (
	MaxNameLength     = 128
	MaxEndpointLength = 512
	MaxSkills         = 1000
	MaxLevel          = 1000
	MaxPosition       = 100_000
	maxSpans          = 100
	maxHolidays       = 1000
)

var (
	// One leg: optional [name=value,...] settings, then TYPE/ADDRESS.
	endpointShape = regexp.MustCompile(`^(\[\w[\w-]*=[\w.:@+/;-]*(,\w[\w-]*=[\w.:@+/;-]*)*\])?[\w.]+/[\pL\pN_.:@+*#%/;=~!?&^\[\]-]+$`)
	// Many of the switch's variables run commands, so an endpoint may set only these.
	allowedSetting = regexp.MustCompile(`^(leg_(timeout|progress_timeout|delay_start)|(call|originate|progress|media|media_hold)_timeout|sip_h_[\w-]+|sip_(auto_answer|cid_type|invite_domain|transport)|alert_info|presence_id|(absolute_)?codec_string|rtp_secure_media|media_webrtc|origination_(caller_id_(name|number)|privacy)|accountcode|X-[\w-]+)=`)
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
		if strings.ContainsAny(skill, ",=") { // A channel variable lists skills with those.
			return fmt.Errorf("skill %q: it holds a comma or an equals sign", skill)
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
	if err := CheckEndpoint(p.Endpoint); err != nil && (p.Endpoint != "" || p.TakesCalls()) {
		return fmt.Errorf("endpoint: %w", err)
	}
	for queue, tier := range p.Tiers {
		if CheckName(queue) != nil || tier.Level < 1 || tier.Level > MaxTier || tier.Position < 1 || tier.Position > MaxPosition {
			return fmt.Errorf("tiers: each needs a queue's name, a level from 1 to %d and a position from 1 to %d", MaxTier, MaxPosition)
		}
	}
	for ring, delay := range p.RetryDelays {
		if !ring.Blames() || delay < 100*time.Millisecond || delay > time.Hour {
			return errors.New("retry_delays: each of no_answer, busy, rejected and unreachable may be from 100ms to 1h")
		}
	}
	switch {
	case len(p.Tiers) > MaxSkills:
		return fmt.Errorf("tiers: more than %d", MaxSkills)
	case p.WrapUp != nil && (*p.WrapUp < 0 || *p.WrapUp > MaxWrapUp):
		return errors.New("wrap_up: it must be from 0s to 1h")
	case p.Capacity.Call != nil && (*p.Capacity.Call < 0 || *p.Capacity.Call > 1):
		return errors.New("capacity: call must be 0 or 1")
	case p.Capacity.Chat != nil && (*p.Capacity.Chat < 0 || *p.Capacity.Chat > MaxChatCapacity):
		return fmt.Errorf("capacity: chat must be from 0 to %d", MaxChatCapacity)
	case p.MaxMisses != nil && *p.MaxMisses < 0:
		return errors.New("max_misses: it must not be negative")
	case p.Shifts != nil:
		if err := p.Shifts.Check(); err != nil {
			return fmt.Errorf("shifts: %w", err)
		}
	}
	return p.Skills.Check()
}

// Check says what is wrong with the schedule.
func (s *Schedule) Check() error {
	if _, err := time.LoadLocation(s.Zone); err != nil || s.Zone == "" || s.Zone == "Local" {
		return fmt.Errorf("%.64q is not a time zone, such as Europe/London or UTC", s.Zone)
	}
	if len(s.Spans) > maxSpans || len(s.Holidays) > maxHolidays {
		return fmt.Errorf("more than %d spans or %d holidays", maxSpans, maxHolidays)
	}
	for _, span := range s.Spans {
		if len(span.Days) == 0 || span.From < 0 || span.From >= day || span.To < 0 || span.To > day || span.From%time.Second != 0 || span.To%time.Second != 0 {
			return errors.New("a span needs its days, and times from 00:00 to 24:00")
		}
	}
	for _, holiday := range s.Holidays {
		_, dated := time.Parse(time.DateOnly, holiday)
		if _, yearly := time.Parse("01-02", holiday); dated != nil && yearly != nil {
			return fmt.Errorf("holiday %.64q is not a date, such as 2026-12-25, or 12-25 for every year", holiday)
		}
	}
	return nil
}
