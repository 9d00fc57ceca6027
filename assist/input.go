package assist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"holdfast/acd"
	"holdfast/analytics/mask"
	"holdfast/routing"
)

const (
	// instructionTokens is kept for a step's instruction, and for what the endpoint puts around each message.
	instructionTokens = 200
	// LeastRoom is the smallest useful context, besides the output.
	LeastRoom = 2 * instructionTokens
	// maxInput bounds what every process holds for a waiting job, however large the context. It counts tokens.
	maxInput = 10_000
	// transcriptEnd is how many bytes of each end of a transcript are read, which is more than can fit.
	transcriptEnd = 32 << 10
	// cutMargin is the bytes that are dropped beside a cut, where a part of a number or an address would escape the mask.
	cutMargin   = 100
	maxArticles = 3
	// askedLately is how many of the customer's last messages find the articles.
	askedLately = 3
)

// An input is what a job's prompts are made from. It has been masked, and it fits.
type input struct {
	Conversation string   `json:"conversation"`
	Articles     string   `json:"articles,omitempty"`
	Departments  []string `json:"departments,omitempty"`
}

func (o Options) room() int { return min(o.Context-o.MaxOutput-instructionTokens, maxInput) }

// gather makes a request's input, and notes on the job what went into it.
func (s *Service) gather(t *acd.Tenant, r Request, job *Job) (in input) {
	hide, room := concealer(r), s.room()
	switch c := t.Config(); {
	case r.Kind == Reply:
		found := s.library.Search(t.Name(), t.PeekRows(), question(r), maxArticles)
		for i, a := range found {
			text := "# " + a.Title + "\n" + a.Body
			if !a.Public { // A public one's numbers and addresses are the site's own, and a reply needs them.
				text = hide(text)
			}
			// Each may take all but a tenth of what is left for those after it.
			left := room/2 - estimate(in.Articles)
			in.Articles += head(text, left-left/10*(len(found)-1-i)-2) + "\n\n"
			job.Articles = append(job.Articles, a.ID)
		}
	case r.Kind == Ticket && c != nil:
		for _, d := range c.Departments {
			in.Departments = append(in.Departments, d.Name)
		}
	}
	text, skipped := conversation(r, hide)
	in.Conversation, job.InputCut = fit(text, room-estimate(in.Articles))
	job.InputCut = job.InputCut || skipped
	return in
}

// conversation names each speaker by their side alone.
func conversation(r Request, hide func(string) string) (text string, skipped bool) {
	size := 0
	for _, m := range r.Messages {
		size += len(m.Text)
	}
	var lines []string
	before := 0
	for _, m := range r.Messages {
		if before < transcriptEnd || size-before-len(m.Text) < transcriptEnd {
			lines = append(lines, string(m.From)+": "+hide(m.Text))
		} else {
			skipped = true
		}
		before += len(m.Text)
	}
	if r.Text != "" {
		text, cut := hideEnds(r.Text, hide)
		if r.Contact != "" {
			text = "agent's notes: " + text
		}
		lines, skipped = append(lines, text), skipped || cut
	}
	return strings.Join(lines, "\n"), skipped
}

// hideEnds masks no more of a text than could fit, since a megabyte of digits would take a core for seconds.
func hideEnds(text string, hide func(string) string) (_ string, cut bool) {
	if len(text) <= 2*transcriptEnd {
		return hide(text), false
	}
	opening, end := hide(text[:transcriptEnd]), hide(text[len(text)-transcriptEnd:])
	return strings.ToValidUTF8(opening[:max(0, len(opening)-cutMargin)]+gap+end[min(len(end), cutMargin):], ""), true
}

// question puts the latest words first, since a search reads only so far.
func question(r Request) string {
	asked := []string{r.Text}
	for _, m := range slices.Backward(r.Messages) {
		if m.From == routing.FromCustomer && len(asked) <= askedLately {
			asked = append(asked, m.Text)
		}
	}
	return strings.Join(asked, "\n")
}

// concealer masks what looks personal, and the names and ids that the request is known to involve.
func concealer(r Request) func(string) string {
	marks := map[string]string{}
	know := func(mark string, words ...string) {
		for _, word := range words {
			if word = strings.ToLower(strings.ToValidUTF8(word, "")); utf8.RuneCountInString(word) > 1 && word != routing.Anonymous {
				marks[word] = mark
			}
		}
	}
	know(mask.ID, r.IDs...)
	for _, m := range r.Messages {
		know(mask.ID, m.Agent)
	}
	know("[name]", strings.FieldsFunc(r.Name, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M, unicode.N) })...)
	var patterns []string
	for word := range marks {
		patterns = append(patterns, regexp.QuoteMeta(word))
	}
	if patterns == nil {
		return mask.Personal
	}
	slices.SortFunc(patterns, func(a, b string) int { return len(b) - len(a) })
	known := regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	return func(text string) string {
		text = mask.Personal(text) // It comes first, or a name inside an address would hide the address from it.
		var out strings.Builder
		done := 0
		for _, at := range known.FindAllStringIndex(text, -1) {
			if !withinWord(text, at[0]) && !withinWord(text, at[1]) {
				out.WriteString(text[done:at[0]] + cmp.Or(marks[strings.ToLower(text[at[0]:at[1]])], mask.ID))
				done = at[1]
			}
		}
		return out.String() + text[done:]
	}
}

// withinWord reports whether a position splits a number, or a word of a script that has cases, and so spaces.
func withinWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	cased := func(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Ll) }
	return cased(before) && cased(after) || unicode.IsDigit(before) && unicode.IsDigit(after)
}
