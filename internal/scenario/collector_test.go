package scenario

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"holdfast/internal/testcluster"
	"holdfast/internal/testserver"
)

// A collector receives OTLP over HTTP.
type collector struct {
	*centre
	url string

	mu    sync.Mutex
	raw   []byte
	spans []span
}

type span struct {
	name, trace, id, parent string
	began, ended            time.Time
	// about holds the attributes of the span and of its process.
	about map[string]string
}

func (c *centre) startCollector() *collector {
	k := &collector{centre: c}
	server := httptest.NewServer(k)
	c.Cleanup(server.Close)
	k.url = server.URL
	return k
}

// watch has a process send its spans under a name, from its next start.
func (k *collector) watch(h *testcluster.Holdfast, name string) {
	h.Env = append(h.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+k.url, "OTEL_SERVICE_NAME="+name)
}

func (k *collector) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var data tracepb.TracesData // An export request has the same fields.
	if err != nil || !assert.Equal(k, "/v1/traces", r.URL.Path) || !assert.NoError(k, proto.Unmarshal(body, &data)) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.raw = append(k.raw, body...)
	for _, process := range data.ResourceSpans {
		for _, scope := range process.ScopeSpans {
			for _, s := range scope.Spans {
				k.spans = append(k.spans, span{
					s.Name, hex.EncodeToString(s.TraceId), hex.EncodeToString(s.SpanId), hex.EncodeToString(s.ParentSpanId),
					time.Unix(0, int64(s.StartTimeUnixNano)), time.Unix(0, int64(s.EndTimeUnixNano)), texts(process.Resource.Attributes, s.Attributes),
				})
			}
		}
	}
}

func texts(lists ...[]*commonpb.KeyValue) map[string]string {
	about := map[string]string{}
	for _, kv := range slices.Concat(lists...) {
		about[strings.TrimPrefix(kv.Key, "holdfast.")] = kv.Value.GetStringValue()
	}
	return about
}

// String tells who made a span, and what came of it.
func (s span) String() string {
	return strings.TrimSpace(s.about["service.name"] + " " + s.name + " " + s.about["result"] + s.about["action"] + s.about["outcome"])
}

// holds waits until the trace that is named by a contact's UUID has these spans, and returns them all by name.
func (k *collector) holds(key string, want ...string) map[string]span {
	k.Helper()
	_, channel, _ := strings.Cut(key, ":")
	found := map[string]span{}
	testserver.Until(k, "the spans arrive", func() error {
		k.mu.Lock()
		defer k.mu.Unlock()
		for _, s := range k.spans {
			if s.trace == strings.ReplaceAll(channel, "-", "") {
				found[s.String()] = s
			}
		}
		if slices.ContainsFunc(want, func(name string) bool { return found[name].name == "" }) {
			return fmt.Errorf("they are %v", found)
		}
		return nil
	})
	return found
}

// hangTogether expects every span to lie under the root, and to end within it or just after.
func (k *collector) hangTogether(spans map[string]span, rootName string) {
	k.Helper()
	root := spans[rootName]
	require.Empty(k, root.parent)
	for name, s := range spans {
		require.False(k, s.ended.Before(s.began), name)
		require.WithinRange(k, s.ended, root.began, root.ended.Add(5*time.Second), name)
		if name != rootName {
			require.Equal(k, root.id, s.parent, name)
		}
	}
}
