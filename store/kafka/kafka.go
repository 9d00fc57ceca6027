// Package kafka is the acd.Bus on Apache Kafka.
//
// It uses kafka-go's Client, and neither its Writer nor its Reader. A Writer
// goes on to a partition's next batch after one has failed, which reorders a
// key's events. A Reader hides its errors, and stalls on a recreated topic.
package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/store/internal/tlsconfig"
)

const (
	// requestTimeout bounds a dial, and any request but a write of events.
	requestTimeout = 2 * time.Second
	// metadataLife is how long a moved leader or a new partition goes unnoticed.
	metadataLife = 500 * time.Millisecond
)

// Options say where Kafka is.
type Options struct {
	Brokers []string
	TLS     bool
	// CAFile holds the authorities to trust in place of the system's. It implies TLS.
	CAFile string
	// SASLMechanism is plain, scram-sha-256, scram-sha-512, or empty for none.
	SASLMechanism      string
	Username, Password string
	// Cluster says that the topics of clustered analytics are in use.
	Cluster bool
	// Log may be nil.
	Log *zap.Logger
}

// Bus implements acd.Bus.
type Bus struct {
	// A request has its connection to itself, so an assignment never waits
	// behind events or a fetch.
	client    *kafkago.Client
	transport *kafkago.Transport
	brokers   []string
	log       *zap.Logger
	life      context.Context
	end       context.CancelFunc
}

var _ acd.Bus = (*Bus)(nil)

// Open checks the options, and does not connect.
func Open(o Options) (*Bus, error) {
	if len(o.Brokers) == 0 {
		return nil, errors.New("no Kafka broker is given")
	}
	for _, broker := range o.Brokers {
		if host, port, err := net.SplitHostPort(broker); err != nil || host == "" || port == "" || strings.ContainsAny(broker, "@/") {
			return nil, errors.New("write each Kafka broker as host:port")
		}
	}
	mechanism, err := o.mechanism()
	if err != nil {
		return nil, err
	}
	var secure *tls.Config
	if o.TLS || o.CAFile != "" {
		if secure, err = tlsconfig.Trusting(o.CAFile); err != nil {
			return nil, err
		}
	}
	b := &Bus{brokers: o.Brokers, log: cmp.Or(o.Log, zap.NewNop())}
	b.life, b.end = context.WithCancel(context.Background())
	b.transport = &kafkago.Transport{
		ClientID:       "holdfast",
		Context:        b.life,
		DialTimeout:    requestTimeout,
		MetadataTTL:    metadataLife,
		MetadataTopics: []string{EventsTopic, AssignmentsTopic},
		TLS:            secure,
		SASL:           mechanism,
	}
	if o.Cluster {
		b.transport.MetadataTopics = append(b.transport.MetadataTopics, ImportsTopic, FindingsTopic, PointsTopic)
	}
	b.client = &kafkago.Client{Addr: kafkago.TCP(o.Brokers...), Transport: b.transport, Timeout: eventsTimeout}
	return b, nil
}

func (o Options) mechanism() (sasl.Mechanism, error) {
	if o.SASLMechanism == "" {
		if o.Username != "" || o.Password != "" {
			return nil, errors.New("a Kafka user or password needs a SASL mechanism")
		}
		return nil, nil
	}
	if o.Username == "" || o.Password == "" {
		return nil, errors.New("SASL needs a Kafka user and password")
	}
	var algorithm scram.Algorithm
	switch strings.ToLower(o.SASLMechanism) {
	case "plain":
		return plain.Mechanism{Username: o.Username, Password: o.Password}, nil
	case "scram-sha-256":
		algorithm = scram.SHA256
	case "scram-sha-512":
		algorithm = scram.SHA512
	default:
		return nil, fmt.Errorf("the SASL mechanism %q is not plain, scram-sha-256 or scram-sha-512", o.SASLMechanism)
	}
	mechanism, err := scram.Mechanism(algorithm, o.Username, o.Password)
	if err != nil {
		// The library's error quotes the password.
		return nil, errors.New("the Kafka user or password holds a character that SCRAM forbids")
	}
	return mechanism, nil
}

// Close ends calls in progress, and waits for nothing.
func (b *Bus) Close() error {
	b.end()
	b.transport.CloseIdleConnections()
	return nil
}

// untilClosed returns a context that also ends when the bus is closed.
func (b *Bus) untilClosed(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if b.life.Err() != nil {
		cancel()
	}
	release := context.AfterFunc(b.life, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

// pause waits for d, and reports false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
