package api

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// maxReplay bounds an answer that is kept for a repeat.
const maxReplay = 16 << 10

// A recorder passes an answer on, and keeps a copy.
type recorder struct {
	http.ResponseWriter `json:"-"`
	Status              int         `json:"status"`
	Headers             http.Header `json:"headers"`
	Body                []byte      `json:"body"`
}

func (r *recorder) WriteHeader(status int) {
	r.Status, r.Headers = status, r.Header().Clone()
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(text []byte) (int, error) {
	if len(r.Body) <= maxReplay {
		r.Body = append(r.Body, text...)
	}
	_, _ = r.ResponseWriter.Write(text) // If the client has gone, the copy is all the more needed.
	return len(text), nil
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// A vault hides a request, which may hold a password, and its answer, which may hold a new
// token. Its key comes from the caller's credential, of which the store has only a hash.
type vault []byte

func newVault(credential, idempotencyKey string) vault { return vault(credential).seal(idempotencyKey) }

func (v vault) seal(text string) []byte {
	mac := hmac.New(sha256.New, v)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func (v vault) cipher() cipher.AEAD {
	// Neither fails, given a key of this size.
	block, _ := aes.NewCipher(v.seal("answer"))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// lock returns an answer as it is stored, or nil for one that is too long or that leaves the outcome in doubt.
func (v vault) lock(answer *recorder) []byte {
	if len(answer.Body) > maxReplay || answer.Status >= http.StatusInternalServerError {
		return nil
	}
	text, _ := json.Marshal(answer) // Its types are plain.
	return v.cipher().Seal(nil, nil, text, nil)
}

func (v vault) replay(w http.ResponseWriter, locked []byte) error {
	var answer recorder
	text, err := v.cipher().Open(nil, nil, locked, nil)
	if err != nil || json.Unmarshal(text, &answer) != nil {
		return huma.Error409Conflict("the request with this Idempotency-Key was carried out, but its answer was not kept")
	}
	maps.Copy(w.Header(), answer.Headers)
	w.Header().Set(replayedHeader, "true")
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body) // If this fails, the client has gone.
	return nil
}
