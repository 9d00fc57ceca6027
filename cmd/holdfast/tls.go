package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"
)

// renewalInterval spaces the reads of the certificate's files.
const renewalInterval = time.Second

// A certificate follows its files. While they are wrong, as between the writing of one and the other, it stays as it was.
type certificate struct {
	certFile, keyFile string
	log               *zap.Logger

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
	failing bool
}

func (c *certificate) read() error {
	c.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err == nil {
		c.current = &pair
	}
	return err
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) >= renewalInterval {
		err := c.read()
		if err != nil && !c.failing {
			c.log.Error("the new certificate is refused; the running one stays", zap.Error(err))
		}
		c.failing = err != nil
	}
	return c.current, nil
}

// withTLS offers HTTP/2, without which a browser keeps only six of the console's streams open.
func withTLS(plain net.Listener, certFile, keyFile string, log *zap.Logger) (net.Listener, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, log: log}
	if err := c.read(); err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return tls.NewListener(plain, &tls.Config{GetCertificate: c.get, NextProtos: []string{"h2", "http/1.1"}}), nil
}

// trusting returns a transport that also trusts a file's certificates, if one is named. This
// machine's own server is reached by an address that is not its name, so it goes by the file's.
func trusting(file string, local bool) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if file == "" {
		return transport, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(text) {
		return nil, errors.New("it holds no PEM certificate")
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	for block, rest := pem.Decode(text); local && block != nil; block, rest = pem.Decode(rest) {
		if own, err := x509.ParseCertificate(block.Bytes); err == nil {
			if len(own.DNSNames) > 0 {
				transport.TLSClientConfig.ServerName = own.DNSNames[0]
			} else if len(own.IPAddresses) > 0 {
				transport.TLSClientConfig.ServerName = own.IPAddresses[0].String()
			}
			break
		}
	}
	return transport, nil
}
