package gateway

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"holdfast/routing"
)

// weChatTimeout answers within the 5 s after which WeChat hangs up and tries again.
const weChatTimeout = 4500 * time.Millisecond

var errUndecipherable = unproven("cipher", "the message is not for this app_id and aes_key")

// A weChatMessage is what WeChat pushes. In safe mode it has only Encrypt, which holds the rest.
type weChatMessage struct {
	Encrypt      string
	FromUserName string
	MsgType      string
	MsgID        string `xml:"MsgId"`

	Content, Recognition, Title, Label string

	PicURL    string `xml:"PicUrl"`
	URL       string `xml:"Url"`
	Latitude  string `xml:"Location_X"`
	Longitude string `xml:"Location_Y"`
}

// text says what a message is that is not text, with whatever an agent could use.
func (m weChatMessage) text() string {
	if m.MsgType == "text" {
		return m.Content
	}
	parts := []string{"[" + m.MsgType + "]", m.Recognition, m.Title, m.Label, m.URL, m.PicURL}
	if m.Latitude != "" {
		parts = append(parts, "("+m.Latitude+", "+m.Longitude+")")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func weChatSignature(parts ...string) string {
	slices.Sort(parts)
	return fmt.Sprintf("%x", sha1.Sum([]byte(strings.Join(parts, ""))))
}

// checkWeChat checks the signature in a parameter, which covers the token, the time, the nonce and any more.
func (r *request) checkWeChat(parameter string, more ...string) error {
	query := r.URL.Query()
	want := weChatSignature(append(more, r.gateway.Token, query.Get("timestamp"), query.Get("nonce"))...)
	switch {
	case !hmac.Equal([]byte(query.Get(parameter)), []byte(want)):
		return unproven("signature", parameter+" is wrong: the account's token and mode must be the gateway's")
	case !r.fresh(query.Get("timestamp")):
		return unproven("signature", "the timestamp is more than 5 minutes out")
	}
	return nil
}

func verifyWeChatURL(r *request) error {
	if err := r.checkWeChat("signature"); err != nil {
		return err
	}
	return r.plainly(r.URL.Query().Get("echostr"))
}

func (r *request) plainly(text string) error {
	r.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(r.w, text) // WeChat asks again.
	return nil
}

func (s *server) takeWeChat(ctx context.Context, r *request, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, weChatTimeout)
	defer cancel()
	m, err := r.readWeChat(body)
	if err != nil {
		return err
	}
	if m.MsgType != "event" { // Following the account, or tapping its menu, asks for nobody.
		_, err = s.hear(ctx, r, sender{Visitor: m.FromUserName}, routing.Message{ID: m.MsgID, From: routing.FromCustomer, Text: m.text()})
	}
	if err != nil && !errors.Is(err, routing.ErrChatEnded) { // The sender tells them of that.
		return err
	}
	return r.plainly("success")
}

// readWeChat takes no plain message where there is a key, since a plain one's signature does not cover it.
func (r *request) readWeChat(body []byte) (m weChatMessage, err error) {
	if xml.Unmarshal(body, &m) != nil {
		return m, invalid("the body is not XML: choose XML as the account's data format")
	}
	if r.gateway.AESKey == "" {
		if err = r.checkWeChat("signature"); err == nil && m.MsgType == "" {
			err = invalid("the account is in safe mode, so the gateway needs its aes_key")
		}
		return m, err
	}
	if err := r.checkWeChat("msg_signature", m.Encrypt); err != nil {
		return m, err
	}
	plain, err := decryptWeChat(r.gateway.AESKey, r.gateway.AppID, m.Encrypt)
	if m = (weChatMessage{}); err == nil && xml.Unmarshal(plain, &m) != nil {
		err = errUndecipherable
	}
	return m, err
}

// decryptWeChat opens AES-256-CBC, whose IV is the start of the key. Inside are 16
// random bytes, the length in 4, the message and the AppID, padded to a multiple of 32.
func decryptWeChat(aesKey, appID, encrypted string) ([]byte, error) {
	const header = 20
	key, keyErr := base64.RawStdEncoding.DecodeString(aesKey)
	data, dataErr := base64.StdEncoding.DecodeString(encrypted)
	block, err := aes.NewCipher(key)
	if errors.Join(keyErr, dataErr, err) != nil || len(data) < header || len(data)%aes.BlockSize != 0 {
		return nil, errUndecipherable
	}
	cipher.NewCBCDecrypter(block, key[:aes.BlockSize]).CryptBlocks(data, data)
	length, padding := binary.BigEndian.Uint32(data[header-4:]), data[len(data)-1]
	message, ours := bytes.CutSuffix(data[header:], append([]byte(appID), bytes.Repeat([]byte{padding}, int(padding))...))
	if !ours || uint64(length) != uint64(len(message)) {
		return nil, errUndecipherable
	}
	return message, nil
}
