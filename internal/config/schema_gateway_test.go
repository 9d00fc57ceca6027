package config

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/routing"
)

const (
	gatewayQueue = "queues: [{name: q}]\ngateways:\n"
	longSecret   = "c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0"
	gatewaysText = gatewayQueue + `
  - {name: web, kind: widget, queue: q, origins: ["HTTPS://Shop.example:443/", "http://localhost:3000"], secret: ` + longSecret + `}
  - {name: app, kind: webhook, queue: q, url: "https://bridge.example/in", secret: whsec_` + longSecret + `}
  - {name: wx, kind: wechat, queue: q, app_id: wx1, secret: c2VjcmV0, token: c2VjcmV0, aes_key: ` + longSecret + `abc}
`
)

func TestGatewaysAreReadWithTheirDefaults(t *testing.T) {
	file, err := Parse("f", []byte(gatewaysText))
	require.NoError(t, err)
	require.Equal(t, routing.Gateway{
		Name: "web", Kind: routing.WidgetGateway, Queue: "q", Secret: longSecret, MessagesPerMinute: 60, ChatsPerHour: 30,
		Origins: []string{"https://shop.example", "http://localhost:3000"},
	}, file.Gateways[0])
	require.Equal(t, weChatAPI, file.Gateways[2].URL)
}

func TestAnExportHidesSecretsAndApplyingItKeepsThem(t *testing.T) {
	apply := func(f *routing.Floor, text []byte) []routing.Difference {
		file, err := Parse("f", text)
		require.NoError(t, err)
		c := f.Begin(time.Now())
		differences, applied := c.Configure(file.Config, false)
		require.True(t, applied)
		f.Apply(c.Records)
		return differences
	}
	site, elsewhere := routing.NewFloor(), routing.NewFloor()
	apply(site, []byte(gatewaysText))
	before, export := site.Live(), Marshal(File{Config: site.Live()})
	require.NotContains(t, string(export), "c2VjcmV0")
	require.Empty(t, apply(site, export))
	require.Equal(t, before.Gateways, site.Live().Gateways)

	apply(elsewhere, export)
	for i, g := range before.Gateways {
		require.False(t, g.LacksSecret())
		require.True(t, elsewhere.Live().Gateways[i].LacksSecret())
	}
}

func TestAWrongGatewayIsNamedWithoutItsSecret(t *testing.T) {
	for keys, cause := range map[string]string{
		`kind: widget, queue: r`:                                                   `there is no queue "r"`,
		`kind: widget, queue: q, origins: [shop.example]`:                          "write each as https://shop.example",
		`kind: widget, queue: q, origins: ["https://*.shop.example"]`:              "no path or wildcard",
		`kind: widget, queue: q, secret: s3cret`:                                   "32 characters or more",
		`kind: widget, queue: q, token: s3cret`:                                    "a widget gateway has no token",
		`kind: webhook, queue: q, secret: ` + longSecret:                           `a webhook gateway needs "url"`,
		`kind: webhook, queue: q, url: "https://b.example", secret: s3cret`:        "24 bytes or more",
		`kind: wechat, queue: q, app_id: a, secret: b, token: c, aes_key: s3cret!`: "43 characters",
	} {
		_, err := Parse("f", []byte(gatewayQueue+"  - {name: g, "+keys+"}"))
		require.ErrorContains(t, err, cause)
		require.False(t, strings.Contains(err.Error(), "s3cret"), err)
	}
}
