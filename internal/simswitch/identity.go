package simswitch

import (
	"cmp"
	"strings"

	"holdfast/internal/telephony"
)

// receivedAs is what the switch makes of a caller's identity. The name keeps
// SIP's backslashes.
func receivedAs(p telephony.Party) telephony.Party {
	number, _, _ := strings.Cut(betweenQuotes(p.Number), ";")
	name := percentDecode(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(p.Name))
	return telephony.Party{Number: defuse(number), Name: defuse(cmp.Or(name, number, "unknown"))}
}

// displayedAs is what a phone shows for an originate's caller ID. It is not
// ok if the name would break the INVITE, by escaping its own closing quote.
func displayedAs(p telephony.Party) (shown telephony.Party, ok bool) {
	name := betweenQuotes(percentDecode(p.Name))
	// The number is decoded by the switch, and again by the phone.
	number := percentDecode(betweenQuotes(percentDecode(cmp.Or(p.Number, "0000000000"))))
	backslashes := len(name) - len(strings.TrimRight(name, `\`))
	return telephony.Party{Number: number, Name: strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(name)}, backslashes%2 == 0
}

// takeCalleesIdentity makes the party whom a leg rang its caller, as the switch does once such a leg acts as one.
func (ch *channel) takeCalleesIdentity() {
	if ch.callee != (telephony.Party{}) {
		ch.caller, ch.callee = ch.callee, telephony.Party{}
	}
}

// betweenQuotes keeps what follows the first double quote, up to the last,
// whether or not they are escaped.
func betweenQuotes(text string) string {
	_, rest, quoted := strings.Cut(text, `"`)
	if !quoted {
		return text
	}
	if end := strings.LastIndex(rest, `"`); end >= 0 {
		return rest[:end]
	}
	return rest
}

// defuse removes what could be expanded, or could break a line.
func defuse(text string) string {
	return strings.Map(func(r rune) rune { return max(r, ' ') }, strings.ReplaceAll(text, "${", "%{"))
}
