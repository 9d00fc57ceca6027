package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"holdfast/acd"
	"holdfast/analytics/pipeline"
	"holdfast/routing"
)

// Analysis says what to put through the pipeline.
type Analysis struct {
	// Messages are said by a customer and an agent in turn. If there are none, they are made up in Chinese.
	Messages []string
	Settings routing.Analytics
	Models   string
	For      time.Duration
	// Profile, if set, gets a CPU profile of the timed part.
	Profile io.Writer
}

// Analytics times events from their JSON to their findings, on one core, garbage collection included.
func Analytics(ctx context.Context, out io.Writer, a Analysis) error {
	if len(a.Messages) == 0 {
		a.Messages = shopTalk(20_000)
	}
	p := pipeline.New(pipeline.Options{Settings: pipeline.Fixed(a.Settings), Models: a.Models})
	status, err := p.Status(ctx, acd.DefaultTenant)
	if err != nil {
		return err
	}
	for _, m := range status.Models {
		if m.Problem != "" {
			return fmt.Errorf("%s: %s", m.Key, m.Problem)
		}
	}
	events, characters, topics, ruled := make([][]byte, len(a.Messages)), 0, 0, 0
	for i, text := range a.Messages { // This untimed pass also loads the segmenter.
		events[i] = messageEvent(i, text)
		f, err := p.Raw(ctx, events[i])
		if err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
		characters, topics, ruled = characters+utf8.RuneCountInString(text), topics+min(len(f.Topic), 1), ruled+min(len(f.Rules), 1)
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runtime.GC()
	if a.Profile != nil {
		if err := pprof.StartCPUProfile(a.Profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	began, cycles, done := time.Now(), collections(), 0
	for ; done == 0 || time.Since(began) < a.For; done++ {
		if _, err := p.Raw(ctx, events[done%len(events)]); err != nil {
			return err
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	took, n := time.Since(began), len(events)
	_, err = fmt.Fprintf(out, "%d messages of %.1f characters on average: %d%% have a topic, and %d%% meet a rule\n"+
		"%.0f messages a second on one core, %v each, over %d garbage collections\n",
		n, float64(characters)/float64(n), 100*topics/n, 100*ruled/n, float64(done)/took.Seconds(), took/time.Duration(done), collections()-cycles)
	return err
}

// messageEvent returns what Kafka would hold for a message.
func messageEvent(i int, text string) []byte {
	chat := uuid.NewSHA1(uuid.NameSpaceURL, []byte(strconv.Itoa(i/20))).String()
	data := routing.MessageData{
		ChatData: routing.ChatData{Key: fmt.Sprintf("customer-%d:%s", i/20, chat), Visit: 1, Channel: chat, Queue: "support", Agent: fmt.Sprint("agent-", 1001+i/20%50)},
		ID:       strconv.Itoa(i), Seq: i%20 + 1, From: []routing.Speaker{routing.FromCustomer, routing.FromAgent}[i%2], Text: text,
	}
	e := acd.NewEvents(acd.DefaultTenant, strconv.Itoa(i), []routing.Event{{Type: routing.ChatMessage, Subject: data.Key, Time: time.Now(), Data: data}})[0]
	e.RecordedTime = e.Time
	raw, _ := json.Marshal(e) // It holds only strings, numbers and times.
	return raw
}

// shopTalk makes up messages of a customer's and an agent's in turn, each from a part of every list of its speaker's.
func shopTalk(n int) []string {
	parts := [2][][]string{{
		{"", "你好，", "在吗？", "麻烦问一下，", "客服，"},
		{"我昨天买的", "上周下单的", "你们家的", "刚收到的"},
		{"蓝牙耳机", "电饭煲", "羽绒服", "儿童书包", "洗衣机", "猫粮", "手机壳"},
		{"怎么还没有发货", "想申请退款", "能不能开发票", "包装破了，质量太差了", "物流三天都没更新", "用起来很不错", "可以换个颜色吗", "降价了能退差价吗"},
		{"", "？", "，谢谢", "，再不处理我就投诉！", "，我的电话是13800000000", "，不是很满意"},
	}, {
		{"", "您好，", "亲，", "非常抱歉，", "感谢您的耐心等待，"},
		{"这边帮您查询了订单，", "已经联系仓库核实，", "请您提供一下照片，", "我为您登记了售后申请，", "这个不归我管，"},
		{"预计明天下午送达", "退款会在三个工作日内原路返回", "电子发票可以在订单详情页下载", "快递员会上门取件", "优惠券已经发到您的账户"},
		{"", "。", "，请稍等", "，还有其他可以帮您的吗？"},
	}}
	draw, messages := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range messages {
		for _, choices := range parts[i%2] {
			messages[i] += choices[draw.IntN(len(choices))]
		}
	}
	return messages
}
