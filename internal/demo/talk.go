package demo

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/google/uuid"

	"holdfast/routing"
)

const (
	// chatsPerHour is that of the busiest hour, and an incident brings incidentPerHour more.
	chatsPerHour, incidentPerHour = 170, 110
	// Each incident lasts incidentLength, and the first began incidentLead before the demo.
	incidentLength, incidentLead = time.Hour, 20 * time.Minute
	// chatTick is how often the people in a chat look at it.
	chatTick = 2 * time.Second
	// Writing a message takes quickestReply, and on average slowerBy more.
	quickestReply, slowerBy = 5 * time.Second, 12 * time.Second
	chatPatience            = 3 * time.Minute
	// An agent overlooks one message in overlookedIn, for long enough to raise an alert.
	overlookedIn, overlookedFor = 45, 150 * time.Second
	// curtAgent gives a curt answer to that share of messages, and the others to a tenth as many.
	curtAgent, curtShare = "agent-1027", 0.07
	// offScript is a played agent's answer to anything that no topic has.
	offScript = "Thank you, I have noted that. I am a simulated agent, so that is all that I can do."
)

// lastPages are where each queue's visitors open their chats.
var lastPages = map[string]routing.Page{
	"orders":  {URL: "https://shop.example/orders", Title: "Your orders"},
	"refunds": {URL: "https://shop.example/help/returns", Title: "Returns"},
	"billing": {URL: "https://shop.example/account/invoices", Title: "Invoices"},
}

// A visitor is a customer who is about to open a chat.
type visitor struct {
	topic
	// customer is empty for someone who has not signed in to the site.
	id, customer string
}

// happens reports whether the tick at a time has what comes so often in the busiest hour.
func (f *Floor) happens(at time.Time, perHour float64) bool {
	return rand.Float64() < chatTick.Hours()*perHour*busyness[at.In(f.zone).Hour()]/100
}

// visitorAt returns who opens a chat in the tick at a time, if anyone does.
func (f *Floor) visitorAt(at time.Time) (visitor, bool) {
	switch since := at.Sub(f.start) + incidentLead; {
	case since > 0 && f.happens(at, incidentPerHour):
		return newVisitor(pick(f.talk.Incidents[int(since/incidentLength)%len(f.talk.Incidents)])), true
	case f.happens(at, chatsPerHour):
		return newVisitor(f.talk.usual()), true
	}
	return visitor{}, false
}

func newVisitor(t topic) visitor {
	v := visitor{topic: t, id: uuid.NewString()}
	if rand.IntN(5) > 0 {
		v.customer = pick(customers)
	}
	return v
}

func (v visitor) pages() []routing.Page {
	return []routing.Page{{URL: "https://shop.example/", Title: "Example shop"}, lastPages[v.Queue]}
}

func (v visitor) greeting() routing.Message {
	return routing.Message{ID: "1", From: routing.FromCustomer, Text: pick(v.ways(0))}
}

// A scene is an open chat, as the people in it see it.
type scene struct {
	phase routing.Phase
	// agent has it, or is offered it.
	agent string
	said  []*routing.Message
}

// A move is what somebody does next in a chat. The zero one is nothing.
type move struct {
	accept, leave bool
	say           *routing.Message
	// One who leaves may give a rating, and may go on to buy.
	stars int
	buys  bool
}

// next plays every agent but the desk's, and every customer who began with a topic's first line.
// It goes by the transcript alone, so it follows a transfer, and answers a real visitor.
func (r repertoire) next(s scene, now time.Time) move {
	played := s.agent != deskAgent
	if s.phase == routing.Ringing && played {
		return move{accept: rand.IntN(2) == 0}
	}
	if len(s.said) == 0 {
		return move{}
	}
	last := s.said[len(s.said)-1]
	if now.Sub(last.At) < quickestReply || rand.N(slowerBy) > chatTick {
		return move{}
	}
	t, asked, quarrelled := r.openedBy(s.said[0].Text), 0, false
	for _, m := range s.said[:len(s.said)-1] {
		quarrelled = quarrelled || r.retort(m.Text) != ""
	}
	for _, m := range s.said {
		if m.From == routing.FromCustomer {
			asked++
		}
	}
	m := routing.Message{ID: strconv.Itoa(len(s.said) + 1), From: routing.FromCustomer}
	switch scripted := t.Lines != nil; {
	case s.phase != routing.Talking:
		return move{leave: scripted && now.Sub(last.At) > chatPatience}
	case scripted && quarrelled:
		return move{leave: true, stars: 1}
	case last.From != routing.FromAgent && played:
		if scripted && last.At.Unix()%overlookedIn == 0 && now.Sub(last.At) < overlookedFor {
			return move{}
		}
		m.From, m.Agent, m.Text = routing.FromAgent, s.agent, r.reply(t, asked, s.agent)
	case last.From != routing.FromAgent || !scripted:
		return move{}
	case r.retort(last.Text) != "":
		m.Text = r.retort(last.Text)
	case 2*asked < len(t.Lines):
		m.Text = pick(t.ways(2 * asked))
	case t.Sour:
		return move{leave: true, stars: pick([]int{0, 1, 2, 3})}
	default:
		return move{leave: true, stars: pick([]int{0, 0, 0, 0, 3, 4, 4, 4, 5, 5, 5, 5, 5}), buys: t.Sells}
	}
	return move{say: &m}
}

// reply is an agent's, once the customer has written so many times.
func (r repertoire) reply(t topic, asked int, agent string) string {
	switch chance := rand.Float64(); {
	case asked == 0 || 2*asked > len(t.Lines):
		return offScript
	case 2*asked < len(t.Lines) && (chance < curtShare/10 || chance < curtShare && agent == curtAgent): // Nobody snaps at a goodbye.
		return r.curt(t.Lines[0])
	}
	return pick(t.ways(2*asked - 1))
}
