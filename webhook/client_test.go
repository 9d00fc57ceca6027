package webhook

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/acd"
)

func TestOnlyPublicAndAllowedAddressesAreInReach(t *testing.T) {
	r := reach{allowed: []netip.Prefix{netip.MustParsePrefix("10.20.0.0/24")}, own: func() ([]net.Addr, error) {
		return []net.Addr{&net.IPNet{IP: net.ParseIP("203.0.113.70"), Mask: net.CIDRMask(120, 128)}}, nil
	}}
	for _, host := range []string{
		"localhost", "127.0.0.1", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
		"255.255.255.255", "203.0.113.70", "[::]", "[::1]", "[::ffff:127.0.0.1]", "[::ffff:203.0.113.70]", "[::10.0.0.1]", "[fe80::1%25eth0]",
		"[fd00::1]", "[fec0::1]", "[64:ff9b::a00:1]", "[2002:a00:1::]",
	} {
		require.ErrorIs(t, r.checkURL("https://"+host+":8080/x"), errNotPublic, host)
	}
	for url, want := range map[string]string{
		"https://203.0.113.7/x": "", "HTTPS://crm.example/x?a=b": "", "https://[2001:db8::1]": "", "http://10.20.0.9": "", "http://[::ffff:10.20.0.9]": "",
		"http://203.0.113.7": "use https", "crm.example/x": "write it as", "file:///x": "write it as", "https://": "write it as",
		"https://crm.example/\r\nHost: x": "write it as", "https://u:p@crm.example": "leave out the user", "https://crm.example:70000": "the port",
	} {
		if err := r.checkURL(url); want == "" {
			require.NoError(t, err, url)
		} else {
			require.ErrorContains(t, err, want, url)
		}
	}
	require.ErrorIs(t, reach{}.checkURL("http://crm.example"), errPlain)
}

// try makes one attempt on a server of its own, and returns how many requests reached that.
func try(t *testing.T, c *Client, host string, handle http.HandlerFunc) (Attempt, int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handle(w, r)
	}))
	defer server.Close()
	defer server.CloseClientConnections()
	a := c.Test(t.Context(), acd.DefaultTenant, New(Settings{URL: strings.Replace(server.URL, "127.0.0.1", host, 1) + "/secret-path"}))
	return a, requests.Load()
}

func TestAStoredURLIsJudgedAgainByTheAddressThatIsDialled(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "localhost"} {
		a, requests := try(t, NewClient(nil), host, func(http.ResponseWriter, *http.Request) {})
		require.Equal(t, Attempt{Error: errNotPublic.Error()}, a)
		require.Zero(t, requests)
	}
}

func TestAnAttemptIsBounded(t *testing.T) {
	for name, test := range map[string]struct {
		handle  http.HandlerFunc
		timeout time.Duration
		status  int
		words   string
	}{
		"a redirect": {handle: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}, status: 307, words: "not followed"},
		"an endless body": {status: 200, words: "^$", handle: func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<10))
			}
		}},
		"huge headers": {handle: func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X", strings.Repeat("x", 2*maxResponse)) }, words: "headers exceeded"},
		"silence": {timeout: 300 * time.Millisecond, words: "^no answer within 300ms$", handle: func(_ http.ResponseWriter, r *http.Request) {
			_, _ = r.Body.Read(make([]byte, 1<<10))
			<-r.Context().Done()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := NewClient(loopback)
			if c.timeout = time.Hour; test.timeout > 0 {
				c.timeout = test.timeout
			}
			a, requests := try(t, c, "127.0.0.1", test.handle)
			require.Equal(t, test.status, a.Status)
			require.Regexp(t, test.words, a.Error)
			require.NotContains(t, a.Error, "secret-path")
			require.LessOrEqual(t, requests, int32(1))
		})
	}
}

func TestTLSIsVerified(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "90")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	c, h := NewClient(loopback), New(Settings{URL: server.URL})
	require.Contains(t, c.Test(t.Context(), acd.DefaultTenant, h).Error, "certificate")
	c.secure.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	require.Equal(t, Attempt{429, "it answered 429 Too Many Requests", 90 * time.Second}, c.Test(t.Context(), acd.DefaultTenant, h))
}

func TestTypesAreTidiedAndAMisspeltOneIsRefused(t *testing.T) {
	tidy, err := tidyTypes([]string{" Contact.Ended", "holdfast.contact.ended", "holdfast.agent.*", "*"})
	require.NoError(t, err)
	require.Equal(t, []string{"holdfast.contact.ended", "holdfast.agent.*", "holdfast.*"}, tidy)
	for _, wrong := range []string{"holdfast.contact.end", "holdfast.contacts.*", "holdfast.*.ended", ""} {
		_, err := tidyTypes([]string{wrong})
		require.ErrorContains(t, err, "matches no type")
	}
}

func TestEveryTypeInRoutingCanBeAskedFor(t *testing.T) {
	files, err := filepath.Glob("../routing/*.go")
	require.NoError(t, err)
	var found []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`(?m)^(?:const |\t)[A-Z]\w+ += "([a-z]+\.[a-z_]+)"`).FindAllSubmatch(text, -1) {
			found = append(found, acd.EventPrefix+string(match[1]))
		}
	}
	require.Contains(t, found, "holdfast.contact.ended")
	require.Subset(t, Types(), found)
}

func TestAHookThatAsksForLittleStillHearsOfGapsAndErasures(t *testing.T) {
	choosy := Settings{Types: []string{"holdfast.contact.ended"}}
	require.True(t, choosy.wants("holdfast.gap"))
	require.True(t, choosy.wants("holdfast.customer.erased"))
	require.False(t, choosy.wants("holdfast.audit"))
}
