package redis

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryURLFormIsUnderstood(t *testing.T) {
	for raw, want := range map[string]location{
		"redis://a":                {addrs: []string{"a:6379"}},
		"redis://[::1]/":           {addrs: []string{"[::1]:6379"}},
		"rediss://u:p@a:1/2":       {tls: true, addrs: []string{"a:1"}, db: 2, login: login{"u", "p"}},
		"redis://:p@/?#:, +&@a":    {addrs: []string{"a:6379"}, login: login{"", "p@/?#:, +&"}},
		"redis+cluster://a,b:2":    {topology: cluster, addrs: []string{"a:6379", "b:2"}},
		"rediss+cluster://:p@a/0":  {topology: cluster, tls: true, addrs: []string{"a:6379"}, login: login{"", "p"}},
		"redis+sentinel://a,b:2/m": {topology: sentinel, addrs: []string{"a:26379", "b:2"}, master: "m"},
		"rediss+sentinel://u:p@a/m/3?sentinel_password=s@+%26&sentinel_username=w": {
			topology: sentinel, tls: true, addrs: []string{"a:26379"}, master: "m", db: 3,
			login: login{"u", "p"}, sentinelLogin: login{"w", "s@+&"},
		},
	} {
		got, err := parseURL(raw)
		require.NoError(t, err, raw)
		require.Equal(t, want, got, raw)
	}
}

func TestAnEscapedPasswordMayHoldAnyByte(t *testing.T) {
	password := []byte("?sentinel_")
	for b := range 256 {
		password = append(password, byte(b))
	}
	got, err := parseURL("redis://:" + url.PathEscape(string(password)) + "@a")
	require.NoError(t, err)
	require.Equal(t, string(password), got.login.password)
}

func TestABadURLIsExplainedAndNeverQuoted(t *testing.T) {
	for raw, want := range map[string]string{
		"":                                                 "must start with",
		"hunter2@a:6379":                                   "must start with",
		"http://:hunter2@a":                                "must start with",
		"redis://hunter2@a":                                "user:password@",
		"redis://:hunter2%zz@a":                            "%25",
		"redis://:hunter2@":                                "host:port",
		"redis://user:hunter2":                             "port must be",
		"redis://:hunter2@a:70000":                         "port must be",
		"redis://:hunter2@a,b":                             "several hosts",
		"redis://a/hunter2":                                "database",
		"redis://a?password=hunter2":                       "only options",
		"redis://a?sentinel_password=hunter2":              "redis+sentinel",
		"redis+cluster://:hunter2@a/1":                     "database 0",
		"redis+cluster://:hunter2@a,":                      "host:port",
		"redis+sentinel://:hunter2@a":                      "master's name",
		"redis+sentinel://a/m?sentinel_password=hunter2%":  "%25",
		"redis+sentinel://a/m?sentinel_password=x&hunter2": "only options",
	} {
		_, err := Open(Options{URL: raw})
		require.ErrorContains(t, err, want, raw)
		require.NotContains(t, err.Error(), "hunter2", raw)
	}
}
