package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Limits on what a plug-in shows. Lengths are in characters.
const (
	maxReply   = 256 << 10
	maxCards   = 20
	maxFields  = 50
	maxActions = 10
	maxLabel   = 200
	maxValue   = 1000
	maxText    = 5000
)

// Cards is what a plug-in shows for a contact. All of it is plain text.
type Cards struct {
	Cards []Card `json:"cards" nullable:"false"`
}

// A Card is one thing, such as an order.
type Card struct {
	Title   string       `json:"title"`
	Text    string       `json:"text,omitempty"`
	Fields  []CardField  `json:"fields,omitempty" nullable:"false"`
	Actions []CardAction `json:"actions,omitempty" nullable:"false"`
}

// A CardField is one fact.
type CardField struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// A CardAction is a button.
type CardAction struct {
	Action  string `json:"action" doc:"One of the plug-in's actions."`
	Label   string `json:"label"`
	Value   string `json:"value,omitempty" doc:"Sent back with the action."`
	Confirm string `json:"confirm,omitempty" doc:"A question to ask first."`
}

// readCards refuses the whole answer for any fault, since half an order could mislead.
func readCards(body []byte, actions []string) (all Cards, err error) {
	err = json.Unmarshal(body, &all)
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is && wrong.Field != "" {
		return all, fmt.Errorf("%s must not be a JSON %s", wrong.Field, wrong.Value)
	} else if err != nil || all.Cards == nil {
		return all, errors.New(`it is not JSON of the form {"cards": [...]}`)
	}
	within := func(what string, n, least, most int) {
		if err == nil && (n < least || n > most) {
			err = fmt.Errorf("%s must be from %d to %d, and is %d", what, least, most, n)
		}
	}
	text := func(what, text string, least, most int) {
		within("the length of "+what, utf8.RuneCountInString(text), least, most)
	}
	within("the number of cards", len(all.Cards), 0, maxCards)
	for _, c := range all.Cards {
		text("a card's title", c.Title, 1, maxLabel)
		text("a card's text", c.Text, 0, maxText)
		within("the number of a card's fields", len(c.Fields), 0, maxFields)
		within("the number of a card's actions", len(c.Actions), 0, maxActions)
		for _, f := range c.Fields {
			text("a field's label", f.Label, 1, maxLabel)
			text("a field's value", f.Value, 0, maxValue)
		}
		for _, a := range c.Actions {
			text("an action's label", a.Label, 1, maxLabel)
			text("an action's value", a.Value, 0, maxValue)
			text("an action's confirm", a.Confirm, 0, maxLabel)
			if err == nil && !slices.Contains(actions, a.Action) {
				err = fmt.Errorf("the configuration does not list its action %.128q", a.Action)
			}
		}
	}
	return all, err
}
