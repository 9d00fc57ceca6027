package routing

import "slices"

// A GatewayKind is a way by which customers write.
type GatewayKind string

// The kinds of gateway.
const (
	WidgetGateway  GatewayKind = "widget"
	WebhookGateway GatewayKind = "webhook"
	WeChatGateway  GatewayKind = "wechat"
)

// ChatUndelivered is the type of the event that says that a platform never took a message.
const ChatUndelivered = "chat.undelivered"

// HiddenSecret is what an export has in place of a secret. Applying it keeps the one in force.
const HiddenSecret = "hidden"

// A Gateway lets customers on the Internet open chats in a queue.
type Gateway struct {
	Name  string      `json:"name"`
	Kind  GatewayKind `json:"kind"`
	Queue string      `json:"queue"`
	// Secret signs a widget's identities or a webhook's requests, or is WeChat's AppSecret.
	Secret string `json:"secret,omitempty"`
	// URL is a webhook's endpoint, or the root of WeChat's API.
	URL string `json:"url,omitempty"`
	// MessagesPerMinute limits one visitor, and ChatsPerHour one address.
	MessagesPerMinute int `json:"messages_per_minute"`
	ChatsPerHour      int `json:"chats_per_hour,omitempty"`
	// ClosedText is what a visitor is told when the queue is closed.
	ClosedText string `json:"closed_text,omitempty"`

	// These are a widget's.
	Origins    []string `json:"origins,omitempty"`
	Title      string   `json:"title,omitempty"`
	Greeting   string   `json:"greeting,omitempty"`
	AgentLabel string   `json:"agent_label,omitempty"`

	// These are WeChat's. With an AESKey, only encrypted messages are taken.
	AppID  string `json:"app_id,omitempty"`
	Token  string `json:"token,omitempty"`
	AESKey string `json:"aes_key,omitempty"`
}

// Gateway finds a gateway by name. The configuration may be nil.
func (c *Config) Gateway(name string) (Gateway, bool) {
	if c == nil {
		return Gateway{}, false
	}
	return find(c.Gateways, func(g Gateway) bool { return g.Name == name })
}

func (g *Gateway) secrets() []*string { return []*string{&g.Secret, &g.Token, &g.AESKey} }

// LacksSecret reports whether the gateway came from an export, to a site that never had its secrets. It must then serve nobody.
func (g Gateway) LacksSecret() bool {
	return slices.ContainsFunc(g.secrets(), func(secret *string) bool { return *secret == HiddenSecret })
}

// revealed returns the gateways with each hidden secret replaced by the one in force, if there is one.
func revealed(gateways []Gateway, inForce *Config) []Gateway {
	gateways = slices.Clone(gateways)
	for i := range gateways {
		old, _ := inForce.Gateway(gateways[i].Name)
		for j, secret := range gateways[i].secrets() {
			if known := *old.secrets()[j]; *secret == HiddenSecret && known != "" && old.Kind == gateways[i].Kind {
				*secret = known
			}
		}
	}
	return gateways
}
