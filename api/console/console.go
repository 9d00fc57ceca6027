// Package console serves the web console, which is built from ../../console by "make console".
//
// The console holds no data and needs no credential: it gets everything from the REST API.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/klauspost/compress/gzhttp"
)

//go:embed dist
var dist embed.FS

// policy lets the page run only its own script, talk only to its own origin, and be framed by nobody.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// The system's table of types is not asked, since some machines call a script plain text.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".txt": "text/plain; charset=utf-8", ".svg": "image/svg+xml",
}

// Register serves the page at /, and its files under /console/.
func Register(mux *http.ServeMux) {
	files, _ := dist.ReadDir("dist") // What is embedded can always be read.
	for _, file := range files {
		content, _ := dist.ReadFile("dist/" + file.Name())
		pattern := "GET /console/" + file.Name()
		if file.Name() == "index.html" {
			pattern = "GET /{$}"
		}
		mux.Handle(pattern, gzhttp.GzipHandler(serve(types[path.Ext(file.Name())], content)))
	}
}

func serve(contentType string, content []byte) http.HandlerFunc {
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(content)) // Weak, since it stands for every encoding.
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Type", contentType)
		h.Set("ETag", tag)
		h.Set("Cache-Control", "no-cache") // A browser asks each time, so an upgrade shows at the next load.
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}
