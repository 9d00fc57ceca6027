package console_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"holdfast/api/console"
)

func get(path string, headers ...string) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	console.Register(mux)
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	mux.ServeHTTP(w, r)
	return w
}

func TestEverythingThatThePageNamesIsServedHereUnderThePolicy(t *testing.T) {
	links := regexp.MustCompile(`(?:href|src)="([^"]+)"`).FindAllStringSubmatch(get("/").Body.String(), -1)
	if len(links) < 2 {
		t.Fatalf("the page names only %q", links)
	}
	for _, link := range append(links, []string{"", ""}) {
		w := get("/" + link[1])
		if h := w.Header(); w.Code != http.StatusOK || h.Get("Content-Type") == "" || h.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("/%s: %d with %v", link[1], w.Code, h)
		}
		if p := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(p, "default-src 'none'") || strings.Contains(p, "unsafe") {
			t.Errorf("/%s has the policy %q", link[1], p)
		}
	}
}

func TestAFileIsCompressedAndNotSentTwice(t *testing.T) {
	packed := get("/console/console.js", "Accept-Encoding", "gzip")
	reader, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(reader); err != nil || string(text) != get("/console/console.js").Body.String() {
		t.Errorf("the compressed script differs from the plain one: %v", err)
	}
	tag := packed.Header().Get("ETag")
	if w := get("/console/console.js", "If-None-Match", tag); w.Code != http.StatusNotModified {
		t.Errorf("with its own tag: %d", w.Code)
	}
	if w := get("/console/console.css", "If-None-Match", tag); w.Code != http.StatusOK {
		t.Errorf("with another file's tag: %d", w.Code)
	}
}

func TestTheNoticesCoverWhatIsBundled(t *testing.T) {
	notices := get("/console/licences.txt").Body.String()
	for _, name := range []string{"preact", "lucide-preact", "openapi-fetch"} {
		if !strings.Contains(notices, "===== "+name+" ") {
			t.Errorf("no notice for %s", name)
		}
	}
}
