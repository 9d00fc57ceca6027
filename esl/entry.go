package esl

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap"

	"holdfast/routing"
)

const (
	// maxCallerText is how many characters of a caller's name or number are kept.
	maxCallerText = 128
	// tokenLength tells apart the owners of one call. Each command repeats the token, and the switch reads a byte at a time.
	tokenLength = 10
)

// nextState resumes the channel's visit, or starts the next if the caller was sent in anew.
func (c *call) nextState(previous channelState, data *message) channelState {
	entry, queue := data.detail("Caller-Destination-Number"), displayable(data.variable(varQueue))
	dialled := entry
	if isRetry(entry) {
		entry = data.variable(varNumber)
		dialled = entry
	} else if queue != "" {
		dialled = cmp.Or(previous.Dialled, data.detail("Caller-RDNIS"), entry)
	}
	owner := routing.Owner{Node: c.node.Service.ID, Token: rand.Text()[:tokenLength], Claim: previous.Owner.Claim + 1}
	finished := previous.Outcome != "" && previous.Outcome != routing.WillCallBack || data.variable(varBridge) != ""
	if previous.Visit > 0 && !finished && queue == "" && entry == previous.Entry {
		previous.Owner = owner
		return previous
	}
	number := cmp.Or(previous.Caller, displayable(data.detail("Caller-Caller-ID-Number")), "anonymous")
	visit := routing.Call{
		Key: cmp.Or(previous.Key, fmt.Sprintf("%s:%s", number, c.caller)), Visit: previous.Visit + 1,
		Caller: number, CallerName: displayable(fromSIPName.Replace(data.detail("Caller-Caller-ID-Name"))), Dialled: displayable(dialled),
		Switch: displayable(data.detail("Core-UUID")), Channel: string(c.caller), ArrivedAt: c.tenant.Now(),
		Class: cmp.Or(displayable(data.variable(varClass)), previous.Class), Agent: displayable(data.variable(varAgent)),
	}
	if retry := data.variable(varRetry); destination.MatchString(retry) {
		visit.Dialplan = strings.Replace(retry, retrySuffix+" ", " ", 1)
	}
	if visit.Class == "" {
		c.tenant.Peek(func(f *routing.Floor) { visit.Class = f.ClassOf(number) })
	}
	var skillsErr, priorityErr error
	visit.Skills, skillsErr = parseSkills(data.variable(varSkills))
	visit.Priority, priorityErr = parsePriority(data.variable(varPriority))
	if err := cmp.Or(skillsErr, priorityErr); err != nil {
		c.log.Warn("ignoring a variable that the dialplan set", zap.String("key", visit.Key), zap.Error(err))
	}
	hops := 0
	if previous.Visit > 0 && data.variable(varBridge) == "" {
		hops = previous.Hops + 1
	}
	return channelState{Entry: entry, Sent: queue, Admitted: data.variable(varAdmit) == "true", Hops: hops, Report: routing.Report{Call: visit, Owner: owner}}
}

// parseSkills reads "spanish=2,refunds", in which a skill with no level needs level 1.
func parseSkills(text string) (routing.Skills, error) {
	var skills routing.Skills
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, level, _ := strings.Cut(item, "=")
		number, _ := strconv.Atoi(cmp.Or(strings.TrimSpace(level), "1")) // Check refuses the 0 that a failure leaves.
		skill := routing.Skills{strings.TrimSpace(name): number}
		if err := skill.Check(); err != nil || len(skills) == maxCallSkills {
			return nil, fmt.Errorf("%s %.128q is not up to %d skills such as spanish=2,refunds", varSkills, text, maxCallSkills)
		}
		skills = skills.And(skill)
	}
	return skills, nil
}

const maxCallSkills = 32

func parsePriority(text string) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(text), "0"), 64)
	if within := math.Abs(seconds) <= routing.MaxPriority.Seconds(); err != nil || !within {
		return 0, fmt.Errorf("%s %.32q is not a number of seconds within a day", varPriority, text)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// displayable returns text that survives JSON and a SIP header unchanged.
func displayable(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
	return strings.TrimSpace(string(runes[:min(len(runes), maxCallerText)]))
}
