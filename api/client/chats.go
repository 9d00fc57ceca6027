package client

import (
	"context"
	"net/http"

	"holdfast/api"
)

// OpenChat starts a chat for a customer.
func (c *Client) OpenChat(ctx context.Context, r api.ChatRequest) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodPost, "chats").with(r))
}

// Chat gets a chat, live or past.
func (c *Client) Chat(ctx context.Context, id string) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodGet, "chats", id))
}

// Say adds a message to a chat. It is safe to repeat.
func (c *Client) Say(ctx context.Context, id string, m api.MessageRequest) (api.ChatMessage, error) {
	return call[api.ChatMessage](ctx, c, to(http.MethodPost, "chats", id, "messages").with(m))
}

// Messages returns a chat's whole transcript.
func (c *Client) Messages(ctx context.Context, id string) ([]api.ChatMessage, error) {
	list, err := call[api.List[api.ChatMessage]](ctx, c, to(http.MethodGet, "chats", id, "messages"))
	return list.Items, err
}

// AcceptChat takes a chat, as the agent to whom it is offered.
func (c *Client) AcceptChat(ctx context.Context, id string) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodPost, "chats", id, "accept"))
}

// DeclineChat passes on an offer, or gives a chat back to its queue.
func (c *Client) DeclineChat(ctx context.Context, id string) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodPost, "chats", id, "decline"))
}

// CloseChat ends a chat.
func (c *Client) CloseChat(ctx context.Context, id string) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodPost, "chats", id, "close"))
}

// RateChat records the customer's satisfaction, from 1 to 5.
func (c *Client) RateChat(ctx context.Context, id string, rating int, comment string) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodPost, "chats", id, "rating").with(api.ChatRating{Rating: rating, Comment: comment}))
}

// CodeChat files a chat under a wrap-up code.
func (c *Client) CodeChat(ctx context.Context, id, code string) (api.Chat, error) {
	return call[api.Chat](ctx, c, to(http.MethodPut, "chats", id, "code").with(api.CodeChange{Code: code}))
}

// A ChatStream is one connection to the stream of a chat or a desk.
type ChatStream = Events[api.ChatStreamMessage]

// DeskStream follows an agent's chats until ctx ends. With the agent's own token, it is their presence. The HTTP client must have no timeout.
func (c *Client) DeskStream(ctx context.Context, agent string) (*ChatStream, error) {
	return follow[api.ChatStreamMessage](ctx, c, to(http.MethodGet, "agents", agent, "chats", "stream"))
}

// ChatStream follows one chat until ctx ends. The HTTP client must have no timeout.
func (c *Client) ChatStream(ctx context.Context, id string) (*ChatStream, error) {
	return follow[api.ChatStreamMessage](ctx, c, to(http.MethodGet, "chats", id, "stream"))
}
