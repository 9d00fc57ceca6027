package gateway

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// The account of WeChat's own sample.
const (
	sampleToken = "pamtest"
	sampleKey   = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG"
	sampleAppID = "wxb11529c136998cb6"
)

// These are the vectors of WeChat's sample, and of the worked example in its documentation.
func TestWeChatsPublishedVectorsHold(t *testing.T) {
	const short = "jn1L23DB+6ELqJ+6bruv21Y6MD7KeIfP82D6gU39rmkgczbWwt5+3bnyg5K55bgVtVzd832WzZGMhkP72vVOfg=="
	plain, err := decryptWeChat(sampleKey, sampleAppID, short)
	require.NoError(t, err)
	require.Equal(t, "我是中文abcd123", string(plain))
	require.Equal(t, short, encryptWeChat("我是中文abcd123"))

	const pushed = "+qdx1OKCy+5JPCBFWw70tm0fJGb2Jmeia4FCB7kao+/Q5c/ohsOzQHi8khUOb05JCpj0JB4RvQMkUyus8TPxLKJGQqcvZqzDpVzazhZv6JsXUnnR8XGT740XgXZUXQ7vJVnAG+tE8NUd4yFyjPy7GgiaviNrlCTj+l5kdfMuFUPpRSrfMZuMcp3Fn2Pede2IuQrKEYwKSqFIZoNqJ4M8EajAsjLY2km32IIjdf8YL/P50F7mStwntrA2cPDrM1kb6mOcfBgRtWygb3VIYnSeOBrebufAlr7F9mFUPAJGj04="
	require.Equal(t, "f464b24fc39322e44b38aa78f5edd27bd1441696", weChatSignature("AAAAA", "1714036504", "1514711492"))
	require.Equal(t, "046e02f8204d34f8ba5fa3b1db94908f3df2e9b3", weChatSignature("AAAAA", "1714112445", "415670741", pushed))
	plain, err = decryptWeChat(strings.Repeat("A", 43), "wxba5fad812f8e6fb9", pushed)
	require.NoError(t, err)
	require.Len(t, plain, 167)
	require.Contains(t, string(plain), `"debug_str":"hello world"`)

	for _, wrong := range [][3]string{{sampleKey, "wx0", short}, {sampleKey, "b6", short}, {strings.Repeat("A", 43), sampleAppID, short}, {sampleKey, sampleAppID, short[:64]}, {sampleKey, sampleAppID, ""}, {sampleKey, sampleAppID, "!"}} {
		_, err := decryptWeChat(wrong[0], wrong[1], wrong[2])
		require.ErrorIs(t, err, errUndecipherable)
	}
}

func encryptWeChat(message string) string {
	key, _ := base64.StdEncoding.DecodeString(sampleKey + "=")
	data := append(binary.BigEndian.AppendUint32([]byte("aaaabbbbccccdddd"), uint32(len(message))), message+sampleAppID...)
	padding := 32 - len(data)%32
	data = append(data, bytes.Repeat([]byte{byte(padding)}, padding)...)
	block, _ := aes.NewCipher(key)
	cipher.NewCBCEncrypter(block, key[:16]).CryptBlocks(data, data)
	return base64.StdEncoding.EncodeToString(data)
}

// A weChat stands for WeChat's API, with its rules for tokens, length and replies.
type weChat struct {
	record
	url string

	state          sync.Mutex
	token          string
	asked, refused int
	quota          map[string]int
}

func newWeChat(t *testing.T) *weChat {
	w := &weChat{token: "first", quota: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var in struct {
			GrantType                      string `json:"grant_type"`
			ForceRefresh                   bool   `json:"force_refresh"`
			AppID, Secret, ToUser, MsgType string
			Text                           struct{ Content string }
		}
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, json.Unmarshal(body, &in))
		assert.NotContains(t, string(body), `\u00`)
		w.state.Lock()
		defer w.state.Unlock()
		answer := fields{"errcode": 0, "errmsg": "ok"}
		switch route := r.Method + " " + r.URL.Path; {
		case route == "POST /cgi-bin/stable_token":
			assert.Equal(t, []any{"client_credential", sampleAppID, secret, false}, []any{in.GrantType, in.AppID, in.Secret, in.ForceRefresh})
			w.asked, answer = w.asked+1, fields{"access_token": w.token, "expires_in": 7200}
		case route != "POST /cgi-bin/message/custom/send" || in.MsgType != "text":
			t.Errorf("%s: %s", route, body)
		case r.URL.Query().Get("access_token") != w.token:
			answer["errcode"] = 40001
		case len(in.Text.Content) > 2048:
			answer["errcode"] = 45002
		case in.Text.Content == "to nobody":
			answer["errcode"] = 40003
		case slices.Contains(w.of(in.ToUser), in.Text.Content): // A sender that loses its turn may repeat one.
		case w.quota[in.ToUser] == 0:
			w.refused, answer["errcode"] = w.refused+1, 45047
		default:
			w.quota[in.ToUser]--
			w.add(in.ToUser, in.Text.Content)
		}
		_, _ = out.Write(encode(answer))
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *weChat) gateway(name, queue, more string) string {
	return fmt.Sprintf("name: %s, kind: wechat, queue: %s, url: %q, app_id: %s, token: %s, secret: %s%s", name, queue, w.url, sampleAppID, sampleToken, secret, more)
}

func (w *weChat) locked(do func()) {
	w.state.Lock()
	defer w.state.Unlock()
	do()
}

func weChatQuery(token string, at time.Time, encrypted string) string {
	stamp := strconv.FormatInt(at.Unix(), 10)
	query := url.Values{"timestamp": {stamp}, "nonce": {"7"}, "signature": {weChatSignature(token, stamp, "7")}}
	if encrypted != "" {
		query["encrypt_type"], query["msg_signature"] = []string{"aes"}, []string{weChatSignature(token, stamp, "7", encrypted)}
	}
	return "/wechat?" + query.Encode()
}

func weChatXML(id int, kind, rest string) string {
	return fmt.Sprintf("<xml><ToUserName><![CDATA[gh_1]]></ToUserName><FromUserName><![CDATA[openid-1]]></FromUserName>"+
		"<CreateTime>1348831860</CreateTime><MsgType><![CDATA[%s]]></MsgType>%s<MsgId>%d</MsgId></xml>", kind, rest, id)
}

func weChatText(id int, text string) string {
	return weChatXML(id, "text", "<Content><![CDATA["+text+"]]></Content>")
}

func (w *weChat) push(n *node, gateway, message string) answer {
	w.locked(func() { w.quota["openid-1"] = 5 })
	return n.do("POST", gateway+weChatQuery(sampleToken, time.Now(), ""), nil, []byte(message))
}

func TestWeChatMessagesAreVerifiedAndTakenOnce(t *testing.T) {
	w := newWeChat(t)
	s := newSite(t, w.gateway("wx", "support", ""))
	require.Equal(t, "4375", s.a.do("GET", "wx"+weChatQuery(sampleToken, time.Now(), "")+"&echostr=4375", nil, nil).ok(t).text)
	for _, query := range []string{weChatQuery("other", time.Now(), ""), weChatQuery(sampleToken, time.Now().Add(-time.Hour), ""), "/wechat?"} {
		s.a.do("GET", "wx"+query+"&echostr=4375", nil, nil).is(t, 401, "signature")
		s.a.do("POST", "wx"+query, nil, []byte(weChatText(1, "x"))).is(t, 401, "signature")
	}
	w.push(s.a, "wx", `{"MsgType": "text"}`).is(t, 422, "invalid")
	w.push(s.a, "wx", "<xml><Encrypt>x</Encrypt></xml>").is(t, 422, "invalid")
	w.push(s.a, "wx", weChatXML(0, "event", "<Event>subscribe</Event>")).ok(t)
	require.Empty(t, s.open())

	for _, message := range []string{
		weChatText(1, "你好 <b>&"),
		weChatXML(2, "image", "<PicUrl>https://pictures.example/1</PicUrl><MediaId>m</MediaId>"),
		weChatXML(3, "voice", "<MediaId>m</MediaId><Format>amr</Format>"),
		weChatXML(4, "location", "<Location_X>23.1</Location_X><Location_Y>113.3</Location_Y><Label>广州</Label>"),
		weChatXML(5, "link", "<Title>订单</Title><Url>https://shop.example/1</Url>"),
	} {
		require.Equal(t, "success", w.push(s.a, "wx", message).ok(t).text)
		require.Equal(t, "success", w.push(s.b, "wx", message).ok(t).text)
	}
	require.Equal(t, []string{"你好 <b>&", "[image] https://pictures.example/1", "[voice]", "[location] 广州 (23.1, 113.3)", "[link] 订单 https://shop.example/1"},
		s.transcript(s.only().Channel))
}

func TestWeChatsSafeModeTakesOnlyWhatIsEncrypted(t *testing.T) {
	w := newWeChat(t)
	s := newSite(t, w.gateway("wx", "support", ", aes_key: "+sampleKey))
	w.push(s.a, "wx", weChatText(1, "plain")).is(t, 401, "signature")
	encrypted := encryptWeChat(weChatText(1, "你好"))
	query := "wx" + weChatQuery(sampleToken, time.Now(), encrypted)
	s.a.do("POST", query, nil, []byte("<xml><Encrypt>"+encryptWeChat(weChatText(1, "other"))+"</Encrypt></xml>")).is(t, 401, "signature")
	s.a.do("POST", query, nil, []byte("<xml><ToUserName>gh_1</ToUserName><Encrypt><![CDATA["+encrypted+"]]></Encrypt></xml>")).ok(t)
	// The compatible mode sends both, and nothing signs the plain part.
	s.b.do("POST", query, nil, []byte(weChatXML(2, "text", "<Content>unsigned</Content><Encrypt>"+encrypted+"</Encrypt>"))).ok(t)
	require.Equal(t, []string{"你好"}, s.transcript(s.only().Channel))
}

func TestRepliesKeepToWeChatsRules(t *testing.T) {
	w := newWeChat(t)
	s := newSite(t, w.gateway("wx", "support", ""))
	s.sender(loopback...)
	w.push(s.b, "wx", weChatText(1, "你好")).ok(t)
	id := s.only().Channel
	s.reply(id, "a < b & c", "to nobody", strings.Repeat("长", 700))
	want := []string{"a < b & c", strings.Repeat("长", 666), strings.Repeat("长", 34)}
	w.await(t, "openid-1", want...)

	w.locked(func() {
		require.Less(t, w.asked, 4, "the replies share a token")
		w.token = "second"
	})
	s.reply(id, "four", "five", "six", "seven")
	testserver.Until(t, "the sixth is refused", func() (err error) {
		w.locked(func() {
			if w.refused == 0 {
				err = fmt.Errorf("it has taken %.20q", w.of("openid-1"))
			}
		})
		return err
	})
	w.push(s.a, "wx", weChatText(2, "还在吗")).ok(t)
	w.await(t, "openid-1", slices.Concat(want, []string{"four", "five", "six", "seven"})...)
}

func TestAWeChatCustomerIsToldThatTheQueueIsClosed(t *testing.T) {
	w := newWeChat(t)
	s := newSite(t, w.gateway("wx", "shut", ", closed_text: 明天九点见"))
	s.sender(loopback...)
	require.Equal(t, "success", w.push(s.a, "wx", weChatText(1, "你好")).ok(t).text)
	w.await(t, "openid-1", "明天九点见")
}
