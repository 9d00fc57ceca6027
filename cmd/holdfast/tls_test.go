package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"holdfast/api/client"
)

func writeCertificate(t *testing.T, certFile, keyFile, name string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func TestTheAPIIsServedOverTLSAndARenewalIsPickedUp(t *testing.T) {
	var s settings
	s.bind(pflag.NewFlagSet("serve", pflag.ContinueOnError))
	s.dataDir, s.roles, s.httpListen, s.adminToken, s.logLevel = t.TempDir(), []string{"api"}, "127.0.0.1:0", "secret", "fatal"
	s.tlsCert = filepath.Join(s.dataDir, "cert.pem")
	_, err := newProcess(s)
	require.ErrorContains(t, err, "go together")
	s.tlsKey = filepath.Join(s.dataDir, "key.pem")
	_, err = newProcess(s)
	require.ErrorContains(t, err, "cert.pem")

	writeCertificate(t, s.tlsCert, s.tlsKey, "acd.example")
	p, err := newProcess(s)
	require.NoError(t, err)
	done := make(chan error)
	go func() { done <- p.run(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, <-done) })
	<-p.started
	t.Setenv("HOLDFAST_HTTP_LISTEN", p.http.Addr().String())
	signIn := func(r remote) error {
		r.token = s.adminToken
		return r.call(t.Context(), func(_ context.Context, c *client.Client) error {
			resp, err := c.HTTP.Post(c.URL+"/v1/session", "application/json", strings.NewReader(`{"token": "secret"}`))
			if err != nil {
				return err
			}
			require.Equal(t, http.StatusCreated, resp.StatusCode)
			require.Equal(t, 2, resp.ProtoMajor)
			require.True(t, resp.Cookies()[0].Secure)
			return resp.Body.Close()
		})
	}
	require.NoError(t, signIn(remote{trusted: s.tlsCert}))
	require.ErrorContains(t, signIn(remote{url: "https://" + p.http.Addr().String()}), "give --tls-cert")

	// The new certificate is written before its key.
	oldCert, newKey := filepath.Join(s.dataDir, "old.pem"), filepath.Join(s.dataDir, "new-key.pem")
	require.NoError(t, os.Rename(s.tlsCert, oldCert))
	writeCertificate(t, s.tlsCert, newKey, "*.renewed.example")
	require.Never(t, func() bool { return signIn(remote{trusted: oldCert}) != nil }, 3*renewalInterval/2, renewalInterval/4)
	require.NoError(t, os.Rename(newKey, s.tlsKey))
	require.Eventually(t, func() bool { return signIn(remote{trusted: s.tlsCert}) == nil }, 30*time.Second, renewalInterval/4)
}
