package history

import (
	"slices"
	"strings"

	"holdfast/analytics/database"
	"holdfast/routing"
)

// Plain returns a number's digits without the zeros that lead it, so that +44 20 and 004420
// are the same. Any other caller, such as a SIP user, is only put into lower case.
func Plain(number string) string {
	if digits := digitsOf(number); digits != "" {
		return strings.TrimLeft(digits, "0")
	}
	return name(strings.ToLower(strings.TrimSpace(number)))
}

// digitsOf returns nothing for a text that is not a number.
func digitsOf(number string) string { return name(routing.Digits(number)) }

// Customer stands for a number without showing it. It is empty for a withheld one.
func Customer(tenant, number string) string {
	if number = Plain(number); routing.Identifies(number) {
		return digest("customer", tenant, number)
	}
	return ""
}

// CustomerOf is Customer for the id that a site gives a chat's customer, which may be a number or any other text.
func CustomerOf(tenant, id string) string {
	if id == "" || id == routing.Anonymous {
		return ""
	}
	return digest("customer", tenant, spelling(id))
}

// spelling makes the ways of writing one number the same. Other ids are exact, since a platform's may differ only in case.
func spelling(id string) string {
	if plain := Plain(id); routing.Identifies(plain) {
		return plain
	}
	return id
}

// CustomerBehind returns the customer of a contact's key. An anonymous chat is a customer of its own, whose id is that key.
func CustomerBehind(tenant, key string, chat bool) string {
	switch caller := CallerOf(key); {
	case !chat:
		return Customer(tenant, caller)
	case caller == routing.Anonymous:
		return CustomerOf(tenant, key)
	default:
		return CustomerOf(tenant, caller)
	}
}

// backwards lets an index find numbers by how they end.
func backwards(number string) string {
	runes := []rune(Plain(number))
	slices.Reverse(runes)
	return string(runes)
}

const (
	// minEnding is the fewest digits that are looked for at the end of longer numbers.
	minEnding = 4
	// minNational is the fewest that are taken for a whole number once a country's code is off.
	minNational, maxCountryCode = 7, 3
)

// endingIn matches the numbers that end as this one does, and this one without a country's code.
func endingIn(number string) (condition string, args []any) {
	whole, digits := backwards(number), digitsOf(number)
	if len(digits) < minEnding || whole == "" {
		return "c.backwards = ? AND c.backwards <> ''", []any{whole}
	}
	ending, shortest, forms := whole, whole, []any{whole}
	if len(whole) < minNational { // It is only an ending, so the zeros that lead it count.
		ending += strings.Repeat("0", len(digits)-len(whole))
	}
	for len(shortest) > minNational && len(forms) <= maxCountryCode {
		shortest = shortest[:len(shortest)-1]
		forms = append(forms, shortest)
	}
	// The first range is for the index. A colon sorts after every digit.
	return "c.backwards >= ? AND c.backwards < ? AND (c.backwards >= ? OR c.backwards IN " + database.Placeholders(len(forms)) + ")",
		append([]any{shortest, ending + ":", ending}, forms...)
}

// CallerOf returns the number with which a contact's key begins.
func CallerOf(key string) string { return key[:max(0, strings.LastIndexByte(key, ':'))] }
