package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"holdfast/routing"
	"holdfast/webhook"
)

const (
	// weChatBytes is a little under the 2,048 at which WeChat refuses a text.
	weChatBytes = 2000
	// tokenMargin is less than the 5 minutes that a token has left when WeChat replaces it.
	tokenMargin = 2 * time.Minute
	// tokenRest spares WeChat a question from every courier while it gives no token.
	tokenRest    = time.Second
	weChatClosed = "现在没有客服在线，请稍后再联系我们。"
)

// WeChat's error codes. Any other is taken for the account's trouble, which may pass.
var (
	// The token is invalid, or has expired.
	staleCodes = []int{40001, 40014, 42001}
	// The customer last wrote over 48 hours ago, or has had all the replies that one message allows.
	mutedCodes = []int{45015, 45047}
	// There is no such follower, or the text is empty or too long.
	finalCodes = []int{40003, 43004, 44004, 45002}
)

// forWeChat cuts a message into texts that WeChat takes. Of an ending it tells only that nobody will answer.
func forWeChat(g routing.Gateway, p parcel) (parts []parcel) {
	if p.Reason == closed || p.Reason == unanswered {
		p.Text = cmp.Or(g.ClosedText, weChatClosed)
	}
	for rest := p.Text; rest != ""; {
		n := min(len(rest), weChatBytes)
		for n < len(rest) && !utf8.RuneStart(rest[n]) {
			n--
		}
		if space := strings.LastIndexAny(rest[:n], " \n"); n < len(rest) && space > n/2 {
			n = space + 1
		}
		p.Text, rest = rest[:n], rest[n:]
		parts = append(parts, p)
	}
	return parts
}

type weChatAnswer struct {
	Code      int    `json:"errcode"`
	Message   string `json:"errmsg"`
	Token     string `json:"access_token"`
	ExpiresIn int    `json:"expires_in"`
}

func (a weChatAnswer) err() error {
	if a.Code == 0 {
		return nil
	}
	return fmt.Errorf("WeChat answered %d: %.200s", a.Code, a.Message)
}

// A weChatAPI keeps one account's access token. It asks for the stable one, which is the same
// for everyone who asks, so neither another node nor the site's own use of the account spoils it.
type weChatAPI struct {
	mu sync.Mutex
	// account is what the token, or the error, was given for.
	account [3]string
	token   string
	err     error
	until   time.Time
}

func (w *weChatAPI) accessToken(ctx context.Context, client *webhook.Client, g routing.Gateway, stale string) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if account := [3]string{g.URL, g.AppID, g.Secret}; account != w.account || time.Now().After(w.until) || stale != "" && stale == w.token {
		var a weChatAnswer
		err := client.Ask(ctx, strings.TrimSuffix(g.URL, "/")+"/cgi-bin/stable_token", map[string]string{"grant_type": "client_credential", "appid": g.AppID, "secret": g.Secret}, &a)
		w.account, w.token, w.err = account, a.Token, cmp.Or(err, a.err())
		w.until = time.Now().Add(max(time.Duration(a.ExpiresIn)*time.Second-tokenMargin, tokenRest))
	}
	return w.token, w.err
}

func (w *weChatAPI) send(ctx context.Context, client *webhook.Client, g routing.Gateway, p parcel) (r result) {
	var a weChatAnswer
	var token string
	var err error
	for range 2 {
		a = weChatAnswer{}
		if token, err = w.accessToken(ctx, client, g, token); err == nil {
			address := strings.TrimSuffix(g.URL, "/") + "/cgi-bin/message/custom/send?access_token=" + url.QueryEscape(token)
			err = client.Ask(ctx, address, map[string]any{"touser": p.Visitor, "msgtype": "text", "text": map[string]string{"content": p.Text}}, &a)
		}
		if !slices.Contains(staleCodes, a.Code) {
			break
		}
	}
	if err = cmp.Or(err, a.err()); err != nil {
		r.Error = err.Error()
	}
	r.muted = slices.Contains(mutedCodes, a.Code)
	r.final = slices.Contains(finalCodes, a.Code) || r.muted && p.Reason != "" // That the queue is closed would be old news by then.
	return r
}
