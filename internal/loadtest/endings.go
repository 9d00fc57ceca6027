package loadtest

// An Ending is what a contact's last event says.
type Ending struct {
	Caller, Outcome, Agent string
}

// CheckEndings returns where the endings, with repeats dropped, disagree with the phones.
func (r Run) CheckEndings(endings []Ending) []Finding {
	var f findings
	told := map[string][]Ending{}
	for _, e := range endings {
		told[e.Caller] = append(told[e.Caller], e)
	}
	talks := byCaller(answered(r.Rings))
	for _, call := range r.Calls {
		if own := told[call.From]; len(own) != 1 {
			f.add(Misrecorded, call.From, "has %d endings: %+v", len(own), own)
		} else if !own[0].fits(call, talks[call.From]) {
			f.add(Misrecorded, call.From, "ended as %+v, after %d talks", own[0], len(talks[call.From]))
		}
		delete(told, call.From)
	}
	for caller := range told {
		f.add(Misrecorded, caller, "has an ending, and never called")
	}
	return f
}

func (e Ending) fits(call Leg, talks []Leg) bool {
	switch e.Outcome {
	case "completed":
		return len(talks) == 1 && e.Agent == talks[0].To
	case "abandoned":
		// When a caller leaves just as an agent answers, the phones cannot tell whether the two were joined.
		return call.HungUp && (len(talks) == 0 || call.Ended.Sub(talks[0].Answered) < propagation)
	}
	return false
}
