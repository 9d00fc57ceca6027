package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/goccy/go-json"
)

const (
	// maxPuts keeps a request far below VictoriaMetrics' limit of 32 MB.
	maxPuts    = 5000
	putTimeout = 30 * time.Second
)

// OpenTSDB writes to a time-series database by OpenTSDB's HTTP protocol.
type OpenTSDB struct{ url string }

// NewOpenTSDB takes the address under which /api/put is served, with any user and password.
func NewOpenTSDB(address string) (*OpenTSDB, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" { // The error may quote a password.
		return nil, errors.New("the URL is not like http://HOST:4242")
	}
	return &OpenTSDB{base.JoinPath("api/put").String()}, nil
}

type put struct {
	Metric string            `json:"metric"`
	Millis int64             `json:"timestamp"`
	Value  float64           `json:"value"`
	Tags   map[string]string `json:"tags"`
}

func (o *OpenTSDB) write(ctx context.Context, puts []put) error {
	for part := range slices.Chunk(puts, maxPuts) {
		if err := o.post(ctx, part); err != nil {
			return fmt.Errorf("write to the time-series database: %w", err)
		}
	}
	return nil
}

func (o *OpenTSDB) post(ctx context.Context, puts []put) error {
	body, err := json.Marshal(puts)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // Only the status counts.
	// Any other success is from some other server, which has stored nothing.
	if response.StatusCode != http.StatusNoContent {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 300))
		return fmt.Errorf("%s: %q", response.Status, reason)
	}
	return nil
}
