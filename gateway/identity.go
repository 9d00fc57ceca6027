package gateway

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"holdfast/routing"
)

const (
	// maxIdentityLife refuses an expiry in milliseconds, which would never come.
	maxIdentityLife = 31 * 24 * time.Hour
	// clockSlack allows for the site's clock.
	clockSlack = time.Minute
)

// An identity is what a site says of a customer.
type identity struct {
	jwt.RegisteredClaims
	Name string `json:"name"`
}

// identify reads a signed identity. An empty one is nobody's.
func (r *request) identify(signed string) (who identity, err error) {
	if signed == "" {
		return who, nil
	}
	if r.gateway.Secret == "" {
		return who, unproven("identity", "the gateway has no secret, so it takes no identity")
	}
	_, err = jwt.ParseWithClaims(signed, &who, func(*jwt.Token) (any, error) { return []byte(r.gateway.Secret), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSlack), jwt.WithTimeFunc(r.tenant.Now))
	switch {
	case err != nil:
		return identity{}, unproven("identity", "the identity is refused: "+err.Error())
	case who.ExpiresAt.Sub(r.tenant.Now()) > maxIdentityLife:
		return identity{}, unproven("identity", "the identity is refused: exp must be in seconds, and within 31 days")
	case routing.CheckName(who.Subject) != nil:
		return identity{}, unproven("identity", "the identity is refused: sub must be the customer's id, in up to 128 characters")
	}
	if who.Name = strings.Join(strings.Fields(who.Name), " "); routing.CheckName(who.Name) != nil {
		who.Name = "" // It is only a label, and must not cost them the chat.
	}
	return who, nil
}

// newTicket returns what opens one chat, however often it is sent. It begins with the time, so
// that it cannot open a second under the same id once the first is forgotten. It needs no
// signature: one who alters it only has a ticket for another chat of their own.
func (r *request) newTicket() string { return fmt.Sprintf("%d.%s", r.tenant.Now().Unix(), rand.Text()) }

func (r *request) checkTicket(ticket string) error {
	if stamp, random, _ := strings.Cut(ticket, "."); !r.fresh(stamp) || len(random) != len(rand.Text()) {
		return unproven("ticket", "the ticket is old; ask for another")
	}
	return nil
}

// tokenOf returns the credential of the chat that a ticket opens for a customer.
func tokenOf(ticket, customer string) string {
	return ticket + "." + base64.RawURLEncoding.EncodeToString([]byte(customer))
}

// chatOf returns the id of a token's chat. It is a digest, so staff, who see the id, cannot pass for the visitor.
func (r *request) chatOf(token string) string {
	return digest(r.tenant.Name(), r.gateway.Name, token)
}

// digest returns a UUID that follows from some texts, and tells nothing of them.
func digest(texts ...string) string {
	return uuid.NewHash(sha256.New(), uuid.Nil, fmt.Appendf(nil, "%q", texts), 8).String()
}
