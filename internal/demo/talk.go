package demo

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"holdfast/routing"
)

const (
	// chatsPerHour is that of the busiest hour.
	chatsPerHour = 170
	// chatTick is how often the people in a chat look at it.
	chatTick = 2 * time.Second
	// Writing a message takes quickestReply, and on average slowerBy more.
	quickestReply, slowerBy = 5 * time.Second, 12 * time.Second
	chatPatience            = 3 * time.Minute
	// offScript is a played agent's answer to anything that no topic has.
	offScript = "Thank you, I have noted that. I am a simulated agent, so that is all that I can do."
)

// A topic is a whole chat. The customer's lines and the agent's take turns.
type topic struct {
	queue, page, title string
	lines              []string
}

var topics = []topic{
	{"orders", "/orders", "Your orders", []string{
		"Hello, where is my parcel? The tracking has not moved since Monday.", "Sorry about that. Could you give me the order number?",
		"It is 48213.", "It was held at the depot, and went out for delivery this morning. It should reach you by 18:00.",
		"Good, I will stay in. Thanks!", "You are welcome.",
	}},
	{"orders", "/account/addresses", "Your addresses", []string{
		"Can I change the delivery address of an order?", "Yes, until it is packed. Which order is it?",
		"51877. It should go to my work address, which is saved in my account.", "Done. A confirmation is on its way by email.",
		"That was quick, thank you.", "A pleasure. Have a good day.",
	}},
	{"orders", "/orders", "我的订单", []string{
		"你好，我的快递到哪里了？物流三天没有更新。", "抱歉让您久等了。请问订单号是多少？",
		"订单号是 60342。", "包裹今天上午已到达您所在城市的网点，预计明天送达。",
		"好的，谢谢。", "不客气，祝您生活愉快。",
	}},
	{"refunds", "/help/returns", "Returns", []string{
		"The kettle arrived with a cracked lid. Can I return it?", "I am sorry to hear that. Would you like a replacement or a refund?",
		"A refund, please. How long does a refund take?", "Up to five working days from when the parcel reaches us. I have emailed you a prepaid label.",
		"I have the label. Thank you for your help.", "You are welcome, and sorry again.",
	}},
	{"refunds", "/help/returns", "退换货", []string{
		"鞋子尺码不合适，怎么退货？", "签收后 30 天内都可以免费退货。需要我为您预约上门取件吗？",
		"需要，明天下午可以。退款多久到账？", "已为您预约。仓库收到后 5 个工作日内原路退款。",
		"明白了，谢谢！", "不客气。",
	}},
	{"billing", "/account/invoices", "Invoices", []string{
		"I think that my card was charged twice for one order.", "Let me look. Is one of the two still marked as pending?",
		"Yes, the second one is.", "That one is only a hold, which your bank releases within three days. We have taken one payment.",
		"That is a relief. Can I have an invoice too?", "It is in your account now, under Invoices.",
	}},
}

// A visitor is a customer who is about to open a chat.
type visitor struct {
	topic
	// customer is empty for someone who has not signed in to the site.
	id, customer string
}

// visitorAt returns who opens a chat in the tick at a time, if anyone does.
func (f *Floor) visitorAt(at time.Time) (visitor, bool) {
	if rand.Float64() > chatTick.Hours()*chatsPerHour*busyness[at.In(f.zone).Hour()]/100 {
		return visitor{}, false
	}
	return newVisitor(), true
}

func newVisitor() visitor {
	v := visitor{topic: pick(topics), id: uuid.NewString()}
	if rand.IntN(5) > 0 {
		v.customer = pick(customers)
	}
	return v
}

func (v visitor) pages() []routing.Page {
	return []routing.Page{{URL: "https://shop.example/", Title: "Example shop"}, {URL: "https://shop.example" + v.page, Title: v.title}}
}

func (v visitor) greeting() routing.Message {
	return routing.Message{ID: "1", From: routing.FromCustomer, Text: v.lines[0]}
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
}

// next plays every agent but the desk's, and every customer who began with a topic's first line.
// It goes by the transcript alone, so it follows a transfer, and answers a real visitor.
func (s scene) next(now time.Time) move {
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
	var lines []string
	if i := slices.IndexFunc(topics, func(t topic) bool { return t.lines[0] == s.said[0].Text }); i >= 0 {
		lines = topics[i].lines
	}
	asked := 0
	for _, m := range s.said {
		if m.From == routing.FromCustomer {
			asked++
		}
	}
	m := routing.Message{ID: strconv.Itoa(len(s.said) + 1), From: routing.FromAgent, Agent: s.agent, Text: offScript}
	switch {
	case s.phase != routing.Talking:
		return move{leave: lines != nil && now.Sub(last.At) > chatPatience}
	case last.From != routing.FromAgent && played:
		if 0 < asked && 2*asked <= len(lines) {
			m.Text = lines[2*asked-1]
		}
	case last.From != routing.FromAgent || lines == nil:
		return move{}
	case 2*asked < len(lines):
		m.From, m.Agent, m.Text = routing.FromCustomer, "", lines[2*asked]
	default:
		return move{leave: true}
	}
	return move{say: &m}
}

// rating is a departing customer's, or 0 from one who gives none.
func rating() int { return pick([]int{0, 0, 0, 0, 2, 3, 4, 4, 4, 5, 5, 5, 5, 5}) }
