package config

import (
	"time"

	"holdfast/routing"
)

const (
	maxDepartments = 1000
	maxPlugins     = 50
	maxActions     = 100
	// maxPluginTimeout ends an action while its request still holds its Idempotency-Key.
	maxPluginTimeout = 20 * time.Second
)

var bot = record("a queue's bot", routing.Bot{Confidence: routing.DefaultConfidence}, func(b *routing.Bot) []field {
	return []field{
		defaulted("confidence", &b.Confidence, percent),
		optional("greeting", &b.Greeting, phrase),
		optional("handover", &b.Handover, phrase),
	}
})

var department = record("a department", routing.Department{}, func(d *routing.Department) []field {
	return []field{identity("department", "name", &d.Name, name), optional("queue", &d.Queue, nameOf("queue"))}
}, unique)

var plugin = record("a plug-in", routing.Plugin{Timeout: 3 * time.Second, Concurrency: 32}, func(p *routing.Plugin) []field {
	return []field{
		identity("plugin", "name", &p.Name, tenant), // It is part of a URL.
		optional("title", &p.Title, name),
		required("url", &p.URL, checked(checkGatewayURL)),
		required("secret", &p.Secret, secret(func(text string) string { return checkGatewaySecret(routing.WebhookGateway, text) })),
		optional("queues", &p.Queues, listOf(nameOf("queue"), 0, MaxQueues)),
		optional("actions", &p.Actions, listOf(name, 0, maxActions)),
		defaulted("timeout", &p.Timeout, duration(10*time.Millisecond, maxPluginTimeout)),
		defaulted("concurrency", &p.Concurrency, integer(1, 1000)),
	}
}, unique)
