package acd

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// AdminToken names the token that reaches every tenant.
const AdminToken = "admin"

const maxTokens = 1000

// Errors of the token calls.
var (
	ErrNoToken       = errors.New("no such token")
	ErrTooManyTokens = fmt.Errorf("there are %d tokens already", maxTokens)
)

// A Token is an API credential. The default tenant's records hold them all, as hashes.
type Token struct {
	Name string `json:"name"`
	// Tenant is empty for the admin's.
	Tenant string `json:"tenant,omitempty"`
	Hash   string `json:"hash"`
}

func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Tokens lists the tokens by name, as last seen. It works without the store.
func (s *Service) Tokens() (tokens []Token) {
	if t := s.Tenant(DefaultTenant); t != nil {
		t.locked(func() {
			for _, token := range t.state.tokens {
				tokens = append(tokens, *token)
			}
		})
	}
	slices.SortFunc(tokens, func(a, b Token) int { return strings.Compare(a.Name, b.Name) })
	return tokens
}

// Authenticate finds the token that has this secret.
func (s *Service) Authenticate(secret string) (Token, bool) {
	hash := []byte(hashSecret(secret))
	for _, token := range s.Tokens() {
		if subtle.ConstantTimeCompare(hash, []byte(token.Hash)) == 1 {
			return token, true
		}
	}
	return Token{}, false
}

// PutToken stores a token, in place of any with its name.
func (s *Service) PutToken(ctx context.Context, name, tenant, secret string) error {
	token := Token{Name: name, Tenant: tenant, Hash: hashSecret(secret)}
	return s.editTokens(ctx, func(stored, edits map[string]*Token) error {
		old := stored[name]
		if old == nil && len(stored) >= maxTokens {
			return ErrTooManyTokens
		}
		if old == nil || *old != token {
			edits[name] = &token
		}
		return nil
	})
}

// FoundAdmin stores the admin's token unless there is one, and reports whether the stored one has this secret.
func (s *Service) FoundAdmin(ctx context.Context, secret string) (ours bool, err error) {
	token := Token{Name: AdminToken, Hash: hashSecret(secret)}
	err = s.editTokens(ctx, func(stored, edits map[string]*Token) error {
		old := stored[AdminToken]
		if ours = old == nil || *old == token; old == nil {
			edits[AdminToken] = &token
		}
		return nil
	})
	return ours, err
}

// RevokeToken deletes a token.
func (s *Service) RevokeToken(ctx context.Context, name string) error {
	return s.editTokens(ctx, func(stored, edits map[string]*Token) error {
		if edits[name] = nil; stored[name] == nil {
			return ErrNoToken
		}
		return nil
	})
}

func (s *Service) editTokens(ctx context.Context, edit func(stored, edits map[string]*Token) error) error {
	t, err := s.Open(ctx, DefaultTenant)
	if err == nil {
		err = t.catchUp(ctx)
	}
	if err != nil {
		return err
	}
	_, err = t.write(ctx, func(d *draft) error {
		d.tokens = map[string]*Token{}
		return edit(t.state.tokens, d.tokens)
	})
	return err
}
