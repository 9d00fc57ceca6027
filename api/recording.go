package api

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"mime"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

type recordingRequest struct {
	ContactPath
	Visit int    `query:"visit" minimum:"0" doc:"By default the first that was recorded."`
	Range string `header:"Range"`
}

// audioTypes has every type that a queue may record in.
var audioTypes = map[string]string{
	".wav": "audio/wav", ".mp3": "audio/mpeg", ".ogg": "audio/ogg", ".oga": "audio/ogg", ".opus": "audio/ogg",
	".flac": "audio/flac", ".aiff": "audio/aiff", ".au": "audio/basic", ".gsm": "audio/x-gsm",
}

// listenLength is how long one audit entry covers the further ranges that a player asks for.
const listenLength = time.Minute

// downloadTimeout stands in for the server's own, which a long call on a slow link would outlast.
const downloadTimeout = time.Hour

// A listen is one person's playing of one recording.
type listen struct {
	tenant, actor, key string
	visit              int
}

// A player remembers the listens that it has lately put in the audit log.
type player struct {
	*server
	mu      sync.Mutex
	audited map[listen]time.Time
}

func (s *player) auditOnce(ctx context.Context, l listen, partial bool) error {
	s.mu.Lock()
	maps.DeleteFunc(s.audited, func(_ listen, at time.Time) bool { return time.Since(at) > listenLength })
	_, covered := s.audited[l]
	s.mu.Unlock()
	if covered && partial {
		return nil
	}
	if l.visit != 0 {
		note(ctx, "visit", l.visit)
	}
	if err := s.audit(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.audited[l] = time.Now()
	return nil
}

func (s *player) play(ctx context.Context, in *recordingRequest) (*huma.StreamResponse, error) {
	p, err := s.past(ctx, in.Scope, "")
	if err != nil {
		return nil, err
	}
	file, err := s.History.Recording(ctx, p.Scope, in.Key, in.Visit)
	if err != nil {
		return nil, err
	}
	if err := s.auditOnce(ctx, listen{p.Tenant, principalOf(ctx).actor(), in.Key, in.Visit}, in.Range != ""); err != nil { // Nobody listens unrecorded.
		return nil, errors.Join(err, file.Close())
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		defer func() { _ = file.Close() }() // It was only read.
		r, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", cmp.Or(audioTypes[filepath.Ext(file.Name())], "application/octet-stream"))
		w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": filepath.Base(file.Name())}))
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadTimeout)) // Otherwise the server's own holds.
		http.ServeContent(w, r, "", time.Time{}, file)
	}}, nil
}
