package config

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"holdfast/routing"
)

const (
	maxGateways = 100
	maxOrigins  = 100
	maxRate     = 1_000_000
	maxPhrase   = 500
	weChatAPI   = "https://api.weixin.qq.com"
)

var (
	gatewayKinds = []routing.GatewayKind{routing.WidgetGateway, routing.WebhookGateway, routing.WeChatGateway}
	hostShape    = regexp.MustCompile(`^([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?$`)
	aesKeyShape  = regexp.MustCompile(`^[A-Za-z0-9+/]{43}$`)
)

// gatewayKeys gives the keys that each kind needs, and the others that it may have.
var gatewayKeys = map[routing.GatewayKind]struct{ needs, takes []string }{
	routing.WidgetGateway:  {nil, []string{"origins", "secret", "title", "greeting", "agent_label", "closed_text", "chats_per_hour"}},
	routing.WebhookGateway: {[]string{"url", "secret"}, nil},
	routing.WeChatGateway:  {[]string{"app_id", "secret", "token"}, []string{"aes_key", "url", "closed_text"}},
}

var gateway = record("a gateway", routing.Gateway{MessagesPerMinute: 60}, func(g *routing.Gateway) []field {
	return []field{
		identity("gateway", "name", &g.Name, tenant), // It is part of a URL.
		required("kind", &g.Kind, oneOf(gatewayKinds, nil)),
		required("queue", &g.Queue, nameOf("queue")),
		optional("origins", &g.Origins, listOf(origin, 0, maxOrigins)),
		optional("url", &g.URL, checked(checkGatewayURL)),
		optional("app_id", &g.AppID, name),
		optional("secret", &g.Secret, secret(func(text string) string { return checkGatewaySecret(g.Kind, text) })),
		optional("token", &g.Token, secret(checkName)),
		optional("aes_key", &g.AESKey, secret(checkAESKey)),
		optional("title", &g.Title, name),
		optional("greeting", &g.Greeting, phrase),
		optional("agent_label", &g.AgentLabel, name),
		optional("closed_text", &g.ClosedText, phrase),
		defaulted("messages_per_minute", &g.MessagesPerMinute, integer(1, maxRate)),
		optional("chats_per_hour", &g.ChatsPerHour, integer(1, maxRate)),
	}
}, fitsItsKind, unique)

func fitsItsKind(o object, g *routing.Gateway) {
	keys, known := gatewayKeys[g.Kind]
	if !known {
		return
	}
	o.what = "a " + string(g.Kind) + " gateway"
	o.require(keys.needs...)
	fitting := slices.Concat(keys.needs, keys.takes, []string{"name", "kind", "queue", "messages_per_minute"})
	for key, value := range o.fields {
		if !slices.Contains(fitting, key) {
			o.fault(value.Position, "%s has no %s", o.what, key)
		}
	}
	switch g.Kind {
	case routing.WidgetGateway:
		g.ChatsPerHour = cmp.Or(g.ChatsPerHour, 30)
	case routing.WeChatGateway:
		g.URL = cmp.Or(g.URL, weChatAPI)
	}
}

// secret is a text that no message quotes and no export holds.
func secret(check func(string) string) form[string] {
	return form[string]{
		read: func(r *reader, n *node, what string) string {
			if n.kind != scalar {
				r.fault(n.Position, "%s must be a single value", what)
			} else if cause := check(n.text); cause != "" && n.text != routing.HiddenSecret {
				r.fault(n.Position, "%s: %s", what, cause)
			}
			return n.text
		},
		write: func(string) *node { return textNode(routing.HiddenSecret) },
	}
}

func checkGatewaySecret(kind routing.GatewayKind, text string) string {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "whsec_"))
	switch {
	case kind == routing.WebhookGateway && (err != nil || len(key) < 24):
		return "it must be 24 bytes or more in base64, as from `openssl rand -base64 32`"
	case kind == routing.WidgetGateway && len(text) < 32:
		return "it must be 32 characters or more, as from `openssl rand -base64 32`"
	}
	return checkName(text)
}

func checkAESKey(text string) string {
	if !aesKeyShape.MatchString(text) {
		return "it must be the 43 characters of the account's EncodingAESKey"
	}
	return ""
}

func checkGatewayURL(address string) string {
	switch u, err := url.Parse(address); {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || len(address) > maxSoundLength:
		return "it must be an http or https URL, such as https://bridge.example/holdfast"
	case u.User != nil:
		return "it must not hold a user name or a password"
	}
	return ""
}

var phrase = checked(func(text string) string {
	if utf8.RuneCountInString(text) > maxPhrase {
		return "it is longer than 500 characters"
	}
	return ""
})

// origin is read into the form in which a browser sends it.
var origin = single(func(text string) (string, string) {
	scheme, host, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(text), "/"), "://")
	usualPort, known := map[string]string{"http": ":80", "https": ":443"}[scheme]
	if !known || !hostShape.MatchString(host) {
		return text, ": write each as https://shop.example, in ASCII, with no path or wildcard"
	}
	return scheme + "://" + strings.TrimSuffix(host, usualPort), ""
}, textNode)
