package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"holdfast/chat"
	"holdfast/routing"
)

const (
	// streamLife ends a stream now and then, so that it meets a changed configuration.
	streamLife = 30 * time.Minute
	// writeTimeout drops a visitor who has stopped reading.
	writeTimeout = 30 * time.Second
	// spareStreams are what an address may have open beyond one for each chat of its hour.
	spareStreams = 20
)

func (s *server) widgetRoutes() {
	s.route(routing.WidgetGateway, "GET", "widget.js", serveScript)
	s.route(routing.WidgetGateway, "GET", "try", serveTrial)
	for _, r := range []struct {
		method, path string
		handle       func(*request) error
	}{
		{"GET", "welcome", welcome},
		{"POST", "open", bounded(s.open)},
		{"POST", "send", bounded(s.send)},
		{"GET", "stream", s.stream},
	} {
		s.route(routing.WidgetGateway, r.method, r.path, s.fromTheSite(r.handle))
		s.route(routing.WidgetGateway, "OPTIONS", r.path, s.fromTheSite(preflight))
	}
}

// fromTheSite admits the site's own pages, at an address's rate. A browser names the origin in all but a GET from that same origin.
func (s *server) fromTheSite(handle func(*request) error) func(*request) error {
	return func(r *request) error {
		origin := r.Header.Get("Origin")
		if r.isSite(origin) {
			r.w.Header().Set("Access-Control-Allow-Origin", origin)
			r.w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		}
		if (origin != "" || r.Method != http.MethodGet) && !r.isSite(origin) {
			return &refusal{status: http.StatusForbidden, code: "origin", detail: "the gateway's origins do not list this page's"}
		}
		if r.Method != http.MethodOptions { // A page cannot read why a preflight was refused.
			if err := s.limits.spend(r.allowance("requests", s.address(r.Request), addressShare*r.gateway.MessagesPerMinute, time.Minute)); err != nil {
				return err
			}
		}
		return handle(r)
	}
}

// isSite takes the origin of the trial page for the site's, until the gateway names some.
func (r *request) isSite(origin string) bool {
	if u, err := url.Parse(origin); err == nil && len(r.gateway.Origins) == 0 {
		return u.Host != "" && u.Host == r.Host
	}
	return slices.Contains(r.gateway.Origins, origin)
}

func preflight(r *request) error {
	r.w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
	r.w.Header().Set("Access-Control-Max-Age", "7200")
	return nil
}

func welcome(r *request) error {
	g, open := r.gateway, false
	r.tenant.Peek(func(f *routing.Floor) { open = takesChats(f, g.Queue, r.tenant.Now()) })
	return r.reply(map[string]any{
		"title": g.Title, "greeting": g.Greeting, "agent_label": g.AgentLabel, "closed_text": g.ClosedText, "open": open, "ticket": r.newTicket(),
	})
}

// takesChats reports whether a queue has a bot, is open, or while closed passes its chats to one that is open.
func takesChats(f *routing.Floor, queue string, now time.Time) bool {
	if q, _ := f.Setup().Queue(queue); q.Bot != nil {
		return true
	}
	for tried := map[string]bool{"": true}; !tried[queue]; {
		if tried[queue] = true; f.Open(queue, now) {
			return true
		}
		to, _ := f.Admit(queue, routing.NewCustomer, now, false)
		queue = to.Queue
	}
	return false
}

func (s *server) open(ctx context.Context, r *request, body []byte) error {
	var in struct {
		Ticket   string         `json:"ticket"`
		Identity string         `json:"identity"`
		Pages    []routing.Page `json:"pages"`
	}
	if err := decode(body, &in); err != nil {
		return err
	}
	who, err := r.identify(in.Identity)
	if err != nil {
		return err
	}
	token := tokenOf(in.Ticket, who.Subject)
	id, opened := r.chatOf(token), map[string]string{"token": token}
	if r.knows(id) {
		return r.reply(opened)
	}
	if err := r.checkTicket(in.Ticket); err != nil {
		return err
	}
	if _, err := r.tenant.Rows(ctx); err != nil { // Retries while the store is down must not spend the allowance.
		return err
	}
	if err := s.limits.spend(r.allowance("chats", s.address(r.Request), r.gateway.ChatsPerHour, time.Hour)); err != nil {
		return err
	}
	// An agent sees these as links, so they may lead only to the site.
	pages := slices.DeleteFunc(in.Pages, func(p routing.Page) bool {
		u, err := url.Parse(p.URL)
		return err != nil || !r.isSite(u.Scheme+"://"+u.Host)
	})
	if _, err := s.Chats.Open(ctx, r.tenant, routing.Opening{
		ID: id, Customer: who.Subject, Name: who.Name, To: routing.Destination{Queue: r.gateway.Queue}, Chat: routing.Chat{Gateway: r.gateway.Name, Pages: pages},
	}); err != nil {
		return err
	}
	return r.reply(opened)
}

func (r *request) knows(chatID string) (known bool) {
	r.tenant.Peek(func(f *routing.Floor) { known = f.Chat(chatID) != nil })
	return known
}

// ownChat returns the id of the chat whose token the request bears.
func (r *request) ownChat(ctx context.Context) (string, error) {
	id := r.chatOf(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if r.knows(id) {
		return id, nil
	}
	// Another node may just have opened it. Strangers who ask this together share one question to the store.
	if _, err := r.tenant.Rows(ctx); err != nil || r.knows(id) {
		return id, err
	}
	return "", routing.ErrNoChat
}

func (s *server) send(ctx context.Context, r *request, body []byte) error {
	var in post
	if err := decode(body, &in); err != nil {
		return err
	}
	id, err := r.ownChat(ctx)
	if err != nil {
		return err
	}
	if err := s.limits.spend(r.messagesOf(id)); err != nil {
		return err
	}
	if !in.isMessage() {
		v, err := s.perform(ctx, r, id, in.act)
		if err != nil {
			return err
		}
		return r.reply(standingOf(v))
	}
	stored, err := s.Chats.Say(ctx, r.tenant, id, in.message())
	if err != nil {
		return err
	}
	return r.reply(lineOf(id, stored))
}

// stream sends the whole chat, and then what changes, as server-sent events.
func (s *server) stream(r *request) error {
	release, err := s.limits.hold(r.allowance("streams", s.address(r.Request), r.gateway.ChatsPerHour+spareStreams, chat.Heartbeat))
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithTimeout(r.Context(), streamLife)
	defer cancel()
	id, err := r.ownChat(ctx)
	if err != nil {
		return err
	}
	watcher, err := s.Chats.Watch(ctx, r.tenant, id)
	if err != nil {
		return err
	}
	control := http.NewResponseController(r.w)
	_ = control.SetReadDeadline(time.Time{}) // The server's would end the stream.
	r.w.Header().Set("Content-Type", "text/event-stream")
	r.w.Header().Set("X-Accel-Buffering", "no")
	for news, err := watcher.Next(); err == nil; news, err = watcher.Next() {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		if _, err := r.w.Write(eventOf(news)); err != nil || control.Flush() != nil {
			break
		}
	}
	return nil // The widget connects again, and learns then what is wrong.
}

func eventOf(news chat.News) []byte {
	if len(news.Chats) == 0 {
		return []byte(":\n\n")
	}
	v := news.Chats[0]
	update := struct {
		standing
		Whole    bool   `json:"whole"`
		Messages []line `json:"messages"`
	}{standingOf(v), news.Whole, []line{}}
	for _, m := range v.Messages {
		update.Messages = append(update.Messages, lineOf(v.Channel, m))
	}
	data, _ := json.Marshal(update) // It holds only plain types.
	return fmt.Appendf(nil, "data: %s\n\n", data)
}
