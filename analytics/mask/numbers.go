package mask

import (
	"regexp"
	"strings"
)

// Lengths in digits.
const (
	shortestPhone = 7
	// From alwaysMasked on, a number needs no telling shape or word.
	alwaysMasked = 9
	wholePhone   = 10
	shortestCard = 13
	longestCard  = 19
	// nearby is how many bytes before or after a number may say what it is.
	nearby = 40
)

const (
	year   = `(?:19|20)\d\d`
	month  = `(?:0?[1-9]|1[0-2])`
	day    = `(?:0?[1-9]|[12]\d|3[01])`
	date   = year + `[-./]` + month + `[-./]` + day + `|` + day + `[-./]` + day + `[-./]` + year + `|\d\d?/\d\d?(?:/\d\d)?|\d\d?/` + year
	clock  = `\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:-\d{4})?`
	amount = `\d{1,8}[.,]\d\d?|\d{1,3}(?:,\d{3}){1,2}(?:\.\d\d?)?|\d{1,3}(?:\.\d{3}){1,2},\d\d`
	figure = `(?:` + date + `|` + clock + `|` + amount + `)`
)

var (
	// A chain is groups of digits with only separators between them. A UUID is matched in order to pass over it.
	chain    = regexp.MustCompile(`([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})|\b\d{4}(?:(?:[,;] |[，、;] ?)\d{4}){3}\b|(?:\(?\+ ?)?(?:\(\d+\)[ -]{0,3})?\d+(?:(?:[.,:/]| [./] |[ ()_*-]{1,5})\d+)*`)
	word     = regexp.MustCompile(`[^ ]*\d[^ ]*`)
	harmless = regexp.MustCompile(`^\(?(?:` + figure + `(?:-` + figure + `)?|` + year + `-` + year + `)\)?$`)
	// priceBefore and priceAfter also cover quantities.
	priceBefore = regexp.MustCompile(`(?:\p{Sc}|\b(?:usd|eur|gbp|rmb|cny)) ?$`)
	priceAfter  = regexp.MustCompile(`^ ?(?:\p{Sc}(?:$|[^\d ]| \D)|[元块円万%]|(?:usd|eur|gbp|rmb|cny|dollars|euros|pounds|yuan|miles|points)\b)`)
	phoneBefore = regexp.MustCompile(`(?:\b(?:call|ring|text|reach|dial|tel|cell|fax)|phone|mobile|whatsapp|my number|电话|電話|手机|手機|座机|号码|致电|拨|打|联系)\D*$`)
	orderBefore = regexp.MustCompile(`(?:\b(?:order|invoice|tracking)(?: (?:number|no\.?|id))?(?: is)?|(?:订单|单号|订单号|订单编号)[是为]?)[ :#]*$`)
	localPhone  = regexp.MustCompile(`^(?:[+(].*|\d{3,4}[ .-]\d{4}|\d\d(?:[ .-]\d\d){3}|\d{3}[ -]\d\d[ -]\d\d)$`)
	mobile      = regexp.MustCompile(`^(?:86)?1[3-9]\d{9}$`)
)

// numbers finds the cards and phones in a plain text.
func numbers(plain string) (found []span) {
	for _, at := range chain.FindAllStringSubmatchIndex(plain, -1) {
		from, to := at[0], at[1]
		if at[2] >= 0 || len(digitsOf(plain[from:to])) < shortestPhone || isPrice(plain, from, to) {
			continue
		}
		// Dates, times and prices cut a chain into runs, each of which is judged whole.
		start, end := from, from
		judge := func(next int) {
			if mark := classify(before(plain, start), plain[start:end]); mark != "" {
				found = append(found, span{start, end, mark})
			}
			start, end = next, next
		}
		for i, w := range word.FindAllStringIndex(plain[from:to], -1) {
			left, right := from+w[0], from+w[1]
			if harmless.MatchString(plain[left:right]) || isPrice(plain, left, right) {
				judge(right)
				continue
			}
			if i > 0 && start == end {
				start = left
			}
			if end = right; len(digitsOf(plain[left:right])) >= wholePhone {
				judge(right)
			}
		}
		judge(to)
	}
	return found
}

func before(plain string, at int) string { return plain[max(0, at-nearby):at] }

func isPrice(plain string, from, to int) bool {
	return len(digitsOf(plain[from:to])) < wholePhone &&
		(priceBefore.MatchString(before(plain, from)) || priceAfter.MatchString(plain[to:min(len(plain), to+nearby)]))
}

// classify returns "" for a number that stays.
func classify(before, number string) string {
	digits := digitsOf(number)
	switch n := len(digits); {
	case n < shortestPhone:
		return ""
	case mobile.MatchString(digits):
		return Phone
	case digits == number && digits[0] != '0' && orderBefore.MatchString(before) && (n < shortestCard || n > longestCard || !luhn(digits)):
		return ""
	case n > longestCard:
		return Number
	case n >= shortestCard && !strings.ContainsAny(number[:1], "+(0"):
		return Card // Whatever its check digit: a mistyped card gives nearly all of the real one away.
	case n >= alwaysMasked || localPhone.MatchString(number) || phoneBefore.MatchString(before):
		return Phone
	}
	return ""
}

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}
