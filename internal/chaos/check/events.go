package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// wholeCall is every order in which a call may take its steps. A new node may resume it at any point.
var wholeCall = regexp.MustCompile(`^arrived (queued (offered missed )*(offered (answered )?)?)?ended $`)

func (s *story) step(name string) (Event, bool) {
	if i := slices.IndexFunc(s.events, func(e Event) bool { return e.Step == name }); i >= 0 {
		return s.events[i], true
	}
	return Event{}, false
}

// offersOfRings pairs each ring with the latest offer to that agent before it. No offer serves twice.
func (s *story) offersOfRings() map[*Ring]Event {
	offers, taken := map[*Ring]Event{}, map[string]bool{}
	for _, r := range slices.Backward(s.rings) {
		for _, e := range slices.Backward(s.events) {
			if e.Step == "offered" && e.Agent == r.Agent && e.At <= r.Began+slack && !taken[e.ID] {
				offers[r], taken[e.ID] = e, true
				break
			}
		}
	}
	return offers
}

// checkEvents wants each call's steps in order, as the phones saw them, and one
// ending. A gap event excuses lost steps of the calls that it marks, and never the lack of an ending.
func (c *checker) checkEvents(s *story) {
	if len(s.events) == 0 && len(s.rings) == 0 && s.first(Prompt, Music) == 0 {
		c.Unreached, s.unreached = c.Unreached+1, true
		return
	}
	unwitnessed := c.unwitnessed(s)
	wrongEnding, wrongSteps := c.judgeEnding(s, unwitnessed), s.judgeSteps()
	switch {
	case wrongEnding != "":
		c.fail(EventsMissing, s.Ended, s.Number, "%s", wrongEnding)
	case wrongSteps == "":
	case unwitnessed || c.inFork(s):
		c.InGap, s.inGap = c.InGap+1, true
	default:
		c.fail(EventsMissing, s.Ended, s.Number, "%s", wrongSteps)
	}
}

// unwitnessed reports whether a gap names the call. Only a fault takes away a call's witness.
func (c *checker) unwitnessed(s *story) bool {
	return slices.ContainsFunc(c.gaps, func(gap Event) bool { return slices.Contains(gap.Unwitnessed, s.Number) }) &&
		c.during(s.Began, s.Ended+grace, func(f *Fault) bool { return !f.Kind.Harmless }) != nil
}

func (c *checker) judgeEnding(s *story, unwitnessed bool) (wrong string) {
	endings := slices.DeleteFunc(slices.Clone(s.events), func(e Event) bool { return e.Step != "ended" })
	if len(endings) != 1 {
		return fmt.Sprint(len(endings), " endings")
	}
	ending, agrees := endings[0], false
	switch ending.Outcome {
	case "lost":
		agrees = c.crash(s) != nil
	case "completed":
		// A caller may hang up between the bridge and its first sound.
		agrees = s.EndedBy != ByCrash && (s.talk != nil || s.pickedUp(ending.Agent))
	case "abandoned":
		agrees = s.EndedBy != ByCrash && (s.talk == nil || unwitnessed)
	}
	switch {
	case !agrees:
		return fmt.Sprintf("it ended as %s, which the phones deny", ending.Outcome)
	case ending.At < s.Up-grace:
		return "it ended while the caller was on the line"
	}
	return ""
}

func (s *story) pickedUp(agent string) bool {
	return slices.ContainsFunc(s.rings, func(r *Ring) bool { return r.Agent == agent && r.Answered > 0 })
}

func (s *story) judgeSteps() (wrong string) {
	var steps strings.Builder
	var offer string
	for i, e := range s.events {
		if e.Step == "offered" {
			offer = e.Offer
		}
		switch {
		case e.Tenant != s.Tenant, e.Queue != "" && e.Queue != s.Queue:
			return fmt.Sprintf("%s names %q of %s", e.Step, e.Queue, e.Tenant)
		case e.Offer != "" && e.Offer != offer && !s.amongOffers(i):
			return e.Step + " names an offer that was not the latest"
		case e.Step != "resumed" || i == 0 || i == len(s.events)-1:
			steps.WriteString(e.Step + " ")
		}
	}
	_, queued := s.step("queued")
	answer, answered := s.step("answered")
	switch {
	case !s.grammar().MatchString(steps.String()):
		return "its steps are: " + steps.String()
	case len(s.offersOfRings()) < len(s.rings):
		return "a phone rang with no offer"
	case answered && (!s.pickedUp(answer.Agent) || s.talk != nil && s.talk.Agent != answer.Agent):
		return "it names the wrong agent, " + answer.Agent
	case !queued && s.first(Music) > 0:
		return "the caller held, and was never queued"
	case !answered && s.talk != nil:
		return "the caller talked, and was never answered"
	}
	return ""
}

// marks reports whether a gap event says that a fault lost some of a tenant's commits.
func marks(gap Event, f *Fault) bool {
	return f.Kind.MayFork && gap.Unwitnessed == nil && f.Start <= gap.At && gap.At <= f.Settled
}

// inFork reports whether a call was up between the start of a fault and the gap event that marks it.
func (c *checker) inFork(s *story) bool {
	return slices.ContainsFunc(c.gaps, func(gap Event) bool {
		return gap.Tenant == s.Tenant && slices.ContainsFunc(c.Faults, func(f *Fault) bool {
			return marks(gap, f) && s.Began <= gap.At && f.Start <= s.Ended
		})
	})
}

func (c *checker) checkForksAreMarked() {
	for _, f := range c.Faults {
		if f.Kind.Forks && !slices.ContainsFunc(c.gaps, func(gap Event) bool { return marks(gap, f) }) {
			c.fail(EventsMissing, f.End, "", "commits were lost, and no gap event says so")
		}
	}
}
