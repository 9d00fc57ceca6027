package series

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// maxAnswer holds MaxPoints.
const maxAnswer = 64 << 20

var errVictoria = errors.New("VictoriaMetrics")

// Victoria reads what the stream job has written to a VictoriaMetrics.
type Victoria struct {
	base *url.URL
	// Timeout is for each request. It starts short enough to leave time for asking the database instead.
	Timeout time.Duration
}

// NewVictoria takes the server's HTTP address, with any user and password.
func NewVictoria(address string) (*Victoria, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" { // The error may quote a password.
		return nil, errors.New("the URL is not like http://HOST:8428")
	}
	return &Victoria{base, 5 * time.Second}, nil
}

// A sample is a time in seconds, and a value.
type sample [2]json.Number

func (s sample) number(i int) float64 {
	n, _ := s[i].Float64() // Decoding has checked it.
	return n
}

// A result is one series of an answer.
type result struct {
	Metric map[string]string
	Value  sample
	Values []sample
}

// ask goes past the server's own cache, which would hide a supplement to an old minute.
func (v *Victoria) ask(ctx context.Context, route string, form url.Values) ([]result, error) {
	form.Set("nocache", "1")
	body, err := v.post(ctx, "api/v1/"+route, form)
	if err != nil {
		return nil, err
	}
	var answer struct{ Data struct{ Result []result } }
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, fmt.Errorf("%w: %w", errVictoria, err)
	}
	return answer.Data.Result, nil
}

func (v *Victoria) post(ctx context.Context, path string, form url.Values) (body []byte, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w: %w", errVictoria, err)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, v.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, v.base.JoinPath(path).String(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }() // It has been read.
	if body, err = io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxAnswer)); err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.300s", resp.Status, body)
	}
	return body, err
}
