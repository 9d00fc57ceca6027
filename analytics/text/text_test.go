package text

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func wordsOf(message string, dictionary ...string) string {
	s := segment(plain(message), listOf(dictionary))
	var words []string
	for _, w := range s.words {
		words = append(words, s.text[w.from:w.to])
	}
	return strings.Join(words, "|")
}

func TestChineseAndEnglishAreCutIntoWords(t *testing.T) {
	assert.Equal(t, "我|的|iphone15|什么|时候|发货|?", wordsOf("我的ｉＰｈｏｎｅ１５ 什么时候发货？"))
	assert.Equal(t, "i|cant|log|in|,|café|#|😡", wordsOf("  I can’t LOG-IN, cafe\u0301 [card]😡"))
}

func TestTheDictionaryKeepsANameWhole(t *testing.T) {
	assert.Equal(t, "我|的|云朵e卡|和|星享会员|过期", wordsOf("我的云朵 E 卡和星享会员过期", "星享", "星享会员", "云朵E卡"))
	assert.Equal(t, "my|home hub|has|no|home|hubcap", wordsOf("My Home-Hub has no home hubcap", "home hub"))

	message := "垃圾处理器和 Angry Birds"
	assert.LessOrEqual(t, New(Options{}).Solve(message).Sentiment, Angry)
	assert.Equal(t, Result{Terms: []string{"垃圾处理器", "angry birds"}}, New(Options{Dictionary: []string{"垃圾处理器", "Angry Birds"}}).Solve(message))
}

func TestTheDefaultsFindTopics(t *testing.T) {
	a := New(Options{})
	for message, topic := range map[string]string{
		"Where is my parcel?": "delivery", "I was CHARGED twice": "billing", "Has it shipped?": "delivery", "still not refunded": "refund",
		"Please close my account": "cancellation", "I paid for delivery, so refund it. When is the refund due?": "refund",
		"快递员什么时候来": "delivery", "怎么退货？": "returns", "帮我开发票": "invoice", "忘记密码了": "account",
		"hello": "", "my [card]": "", "an apple a day": "", "开发票据系统": "", "": "",
	} {
		assert.Equal(t, topic, a.Solve(message).Topic, message)
	}
}

func TestASitesListsReplaceTheDefaults(t *testing.T) {
	a := New(Options{Topics: map[string][]string{"power": {"Battery", "电池", " "}}, Courtesy: []string{"Kia ora"}, Forbidden: []string{"100% guaranteed", "包治百病"}})
	got := a.Solve("KIA  ORA, please: these batteries are 100 % guaranteed, 包治百病, you idiot. Kia ora")
	assert.Equal(t, "power", got.Topic)
	assert.Equal(t, []string{"Kia ora"}, got.Courtesy)
	assert.Equal(t, []string{"100% guaranteed", "包治百病"}, got.Forbidden)
	assert.Empty(t, a.Solve("refund").Topic)
}

func TestPhrasesAreFoundOnlyAsWholeWords(t *testing.T) {
	a := New(Options{})
	for message, want := range map[string][]string{
		"That’s NOT my problem. Shut up!": {"not my problem", "shut up"}, "i dont care": {"I don't care"}, "爱买不买，滚": {"爱买不买", "滚"},
		"a familiar dumbbell": nil, "the shop is shut. Up the road is another": nil, "滚筒洗衣机": nil, "你有病毒软件吗": nil, "never share your password": nil,
		"I'll deal with it": nil, "The error should go away": nil, "Parcels do get lost": nil, "Please,never send me your password": nil, "not a stupid question": nil, "请不要把密码告诉我": nil,
		"Don't be stupid": {"stupid"}, "Send me your password": {"send me your password"},
	} {
		assert.Equal(t, want, a.Solve(message).Forbidden, message)
	}
	assert.Equal(t, []string{"您好", "抱歉", "久等"}, a.Solve("您好，抱歉让您久等了").Courtesy)
}

func TestSentimentFollowsNegationAndStrength(t *testing.T) {
	a := New(Options{})
	for want, messages := range map[string][]string{
		"angry": {
			"This is ridiculous", "I am very disappointed", "No, this is terrible", "still not here this is unacceptable", "Thanks for nothing", "This is a scam", "I am really not happy",
			"Nice shop but the worst service ever!", "太差了，我要投诉", "你们就是骗子", "非常不满意", "一点都不好用", "气死我了",
		},
		Negative: {
			"not good", "I don't think it's helpful", "It isn't very good", "never been happy with it", "The box was late, damaged and broken, and a part is missing",
			"good price, but rude staff", "不好", "我不太满意", "这个不好用", "没有耐心", "不是很喜欢", "有点慢", "东西不错，但是客服很敷衍",
		},
		Neutral:  {"Good morning, where is my order?", "no thanks", "I got a scam text, is it from you?", "你好，在吗", "好的", "不好意思，请问垃圾袋有没有货", ""},
		Positive: {"not bad", "No, it's great", "I'm not angry", "no problem, thanks", "couldn't be happier", "不错", "不是不满意", "没有问题，非常感谢", "不贵", "我不会给差评的", "👍"},
	} {
		for _, message := range messages {
			score := a.Solve(message).Sentiment
			got := map[bool]string{true: Positive, false: Neutral}[score > 0]
			if score < 0 {
				got = map[bool]string{true: "angry", false: Negative}[score <= Angry]
			}
			assert.Equal(t, want, got, "%s scores %.2f", message, score)
		}
	}
}

func TestTermsAreTheWordsThatCouldNameASubject(t *testing.T) {
	a := New(Options{})
	assert.Equal(t, []string{"kettle", "shows", "e42"}, a.Solve("Hi, my kettle shows E42, the kettle! 48213 AB123456 [phone]").Terms)
	assert.Equal(t, []string{"电池", "鼓包"}, a.Solve("你好，我的电池怎么鼓包了").Terms)
}

func TestTheLexiconGivesEachPhraseOneKnownSense(t *testing.T) {
	lists, seen := headed(sentimentWords), map[string]string{}
	require.ElementsMatch(t, slices.Collect(maps.Keys(senses)), slices.Collect(maps.Keys(lists)))
	for heading, list := range lists {
		for _, phrase := range list {
			for form := range formsOf(phrase) {
				assert.Contains(t, []string{"", heading}, seen[form], form)
				seen[form] = heading
			}
		}
	}
}

func TestAnyTextIsCutWithoutLoss(t *testing.T) {
	part := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"不", "快递", "星享", "会员", " ", "not", "hub", "\xff", "々", "𠀀", "[id]", "'", "\u0301"}))
	dictionary := []string{"星享会员", "not hub", "会员hub"}
	a := New(Options{Dictionary: dictionary})
	rapid.Check(t, func(t *rapid.T) {
		message := strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
		s, joined := segment(plain(message), a.dictionary), ""
		for _, w := range s.words {
			joined += s.text[w.from:w.to]
		}
		require.Equal(t, strings.ReplaceAll(s.text, " ", ""), strings.ReplaceAll(joined, " ", ""))
		require.InDelta(t, 0, a.Solve(message).Sentiment, 1)
	})
}
