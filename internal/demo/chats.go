package demo

import (
	"context"
	"time"

	"holdfast/api"
	"holdfast/routing"
)

// openingChats is how many there are when the demo begins, besides one that raises an alert.
const openingChats = 5

// chat opens chats and plays the people in them, until ctx ends. What the API refuses, because of something done in the console, is left undone.
func (f *Floor) chat(ctx context.Context) {
	for range openingChats {
		f.visit(ctx, newVisitor(f.talk.usual()))
	}
	f.visit(ctx, newVisitor(f.talk.sour()))
	for wait(ctx, chatTick, nil) {
		if v, came := f.visitorAt(time.Now()); came {
			f.visit(ctx, v)
		}
		if f.happens(time.Now(), ordersPerHour) {
			_, _ = f.api.ImportRecords(ctx, order(pick(customers), time.Now()))
		}
		contacts, _ := f.api.Contacts(ctx, "")
		for _, ct := range contacts {
			if ct.ChatID != "" {
				f.play(ctx, ct)
			}
		}
	}
}

func (f *Floor) visit(ctx context.Context, v visitor) {
	request := api.ChatRequest{Queue: v.Queue, Customer: v.customer}
	for _, page := range v.pages() {
		request.Pages = append(request.Pages, api.ChatPage(page))
	}
	if opened, err := f.api.OpenChat(ctx, request); err == nil {
		f.say(ctx, opened.ID, v.greeting())
	}
}

func (f *Floor) say(ctx context.Context, chat string, m routing.Message) {
	_, _ = f.api.Say(ctx, chat, api.MessageRequest{ID: m.ID, From: m.From, Text: m.Text})
}

func (f *Floor) play(ctx context.Context, ct api.Contact) {
	s := scene{phase: ct.State}
	if len(ct.Offers) > 0 {
		s.agent = ct.Offers[0].Agent
	}
	said, _ := f.api.Messages(ctx, ct.ChatID)
	for _, m := range said {
		s.said = append(s.said, &routing.Message{From: m.From, Text: m.Text, At: m.At})
	}
	switch m := f.talk.next(s, time.Now()); {
	case m.accept:
		_, _ = f.api.AcceptChat(ctx, ct.ChatID)
	case m.say != nil:
		f.say(ctx, ct.ChatID, *m.say)
	case m.leave:
		if _, err := f.api.CloseChat(ctx, ct.ChatID); err != nil || s.phase != routing.Talking {
			return
		}
		if m.stars > 0 {
			_, _ = f.api.RateChat(ctx, ct.ChatID, m.stars, "")
		}
		if m.buys {
			_, _ = f.api.ImportRecords(ctx, order(ct.Caller, time.Now()))
		}
		if s.agent != deskAgent {
			_, _ = f.api.CodeChat(ctx, ct.ChatID, f.codeFor(ct.Queue))
		}
	}
}
