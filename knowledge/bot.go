package knowledge

import (
	"cmp"
	"regexp"

	"holdfast/acd"
	"holdfast/routing"
)

// These are matched against folded text.
var (
	wantsPerson = regexp.MustCompile(`\b(human|representative|(real|live|actual) (agent|person|people|chat|support))s?\b` +
		`|\b(talk|speak|chat|connect|transfer|put|get|want|need)\w* (me )?(through )?(to |with )?(an? |the |your )?(agent|operator|person|some(one|body)|staff|manager|customer (service|support))\b` +
		`|^\W*(agent|operator|person|support|customer (service|support))(\W+please)?[^\pL\pN]*$` +
		`|人工|真人|[转轉找叫接系繫]客服|^[^\pL\pN]*客服[^\pL\pN]*$`)
	hello  = only(`hi|hello|hey|there|good (morning|afternoon|evening)|[你您]好[啊呀]?|在[吗嗎么]|在不在|有人[吗嗎]|嗨|哈喽`)
	thanks = only(`thanks?|you|thx|a lot|very much|ok(ay)?|great|got it|(good)?bye|谢谢[你您]?|謝謝|多谢|好的?|嗯|明白了?|知道了|再见`)
)

// only matches a text that has some of these phrases, and no other word.
func only(phrases string) *regexp.Regexp {
	return regexp.MustCompile(`^[^\pL\pN]*((` + phrases + `)[^\pL\pN]*)+$`)
}

// The ids of what the bot says besides articles. Since a chat takes an id once, it is the transcript that tells a repeat.
const greetingID, welcomeID, handoverID = "greeting", "welcome", "handover"

// phrases has each in English and in Chinese.
var phrases = map[string][2]string{
	greetingID: {"Hello, this is an automatic assistant. What is your question? Write \"agent\" at any time to reach a person.", "您好，我是智能助手。请问有什么可以帮您？如需人工服务，请随时回复“人工”。"},
	welcomeID:  {"Ask if there is anything else, or write \"agent\" to reach a person.", "如有其他问题请继续提问，或回复“人工”转接人工服务。"},
	handoverID: {"I am passing you to an agent.", "正在为您转接人工客服。"},
}

// A Thought is what the bot makes of a customer's message. The zero one hands the chat over.
type Thought struct {
	phrase  string
	best    ArticleMatch
	chinese bool
}

// Consider does the costly part of answering, which needs no lock.
func (l *Library) Consider(tenant string, rows acd.Rows, text string) Thought {
	t := Thought{chinese: chinese(text)}
	switch folded := fold(text); {
	case wantsPerson.MatchString(folded):
	case hello.MatchString(folded):
		t.phrase = greetingID
	case thanks.MatchString(folded):
		t.phrase = welcomeID
	default:
		if found := l.search(tenant, rows, text, 1, true); len(found) > 0 {
			t.best = found[0]
		}
	}
	return t
}

// Answer adds the bot's part to the change that has just added a customer's message to a chat that the bot has.
func (t Thought) Answer(c *routing.Change, ct *routing.Contact) error {
	q, _ := c.Floor().Setup().Queue(ct.Chat.BotFor)
	bot := cmp.Or(q.Bot, &routing.Bot{})
	say := func(id, text string) (said bool) {
		if text == "" && t.chinese {
			text = phrases[id][1]
		}
		events := len(c.Events)
		_, _ = c.Say(ct.Key, routing.Message{ID: id, From: routing.FromBot, Text: cmp.Or(text, phrases[id][0])}) // A refusal adds no event.
		return len(c.Events) > events
	}
	switch {
	case q.Bot == nil: // It has been switched off.
	case t.phrase == welcomeID:
		say(welcomeID, "")
		return nil
	case t.phrase == greetingID && say(greetingID, bot.Greeting):
		return nil
	case t.best.Confidence*100 >= float64(bot.Confidence) && t.best.Public && say("article-"+t.best.ID, t.best.Body):
		return nil
	}
	say(handoverID, bot.Handover)
	return c.HandOver(ct.Key)
}
