package kafka

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"

	kafkago "github.com/segmentio/kafka-go"
)

// What Diagnose makes of Kafka's refusals.
var (
	ErrLogin     = errors.New("the login is refused")
	ErrNoTopic   = errors.New("the topic does not exist")
	ErrForbidden = errors.New("the account may not use the topic")
)

// A Diagnosis is what Kafka says of itself.
type Diagnosis struct {
	Brokers []Broker
	Topics  []Topic
}

// A Broker is an address that Kafka advertises. Err says why it does not answer.
type Broker struct {
	Addr string
	Err  error
}

// A Topic is one of Holdfast's.
type Topic struct {
	Name string
	Err  error
	// Leaderless and Lagging count partitions. A lagging one has a replica out of sync.
	Partitions, Leaderless, Lagging int
	// Copies is the fewest replicas that a partition has.
	Copies int
}

// Diagnose only reads: it creates no topic.
func (b *Bus) Diagnose(ctx context.Context) (d Diagnosis, err error) {
	ctx, cancel := context.WithTimeout(ctx, 4*requestTimeout)
	defer cancel()
	metadata, err := b.client.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{EventsTopic, AssignmentsTopic}})
	if errors.Is(err, kafkago.SASLAuthenticationFailed) || errors.Is(err, kafkago.UnsupportedSASLMechanism) || errors.Is(err, kafkago.IllegalSASLState) {
		return d, ErrLogin
	}
	if err != nil {
		return d, err
	}
	for _, found := range metadata.Topics {
		d.Topics = append(d.Topics, describe(found))
	}
	// The first contact can succeed although the advertised addresses, which all later requests use, are wrong.
	d.Brokers = make([]Broker, len(metadata.Brokers))
	var asking sync.WaitGroup
	for i, broker := range metadata.Brokers {
		asking.Go(func() {
			addr := net.JoinHostPort(broker.Host, strconv.Itoa(broker.Port))
			_, err := b.client.ApiVersions(ctx, &kafkago.ApiVersionsRequest{Addr: kafkago.TCP(addr)})
			d.Brokers[i] = Broker{addr, err}
		})
	}
	asking.Wait()
	return d, nil
}

func describe(found kafkago.Topic) Topic {
	t := Topic{Name: found.Name, Err: found.Error, Partitions: len(found.Partitions)}
	switch {
	case errors.Is(t.Err, kafkago.UnknownTopicOrPartition):
		t.Err = ErrNoTopic
	case errors.Is(t.Err, kafkago.TopicAuthorizationFailed):
		t.Err = ErrForbidden
	}
	for i, p := range found.Partitions {
		if p.Leader.Host == "" {
			t.Leaderless++
		}
		if len(p.Isr) < len(p.Replicas) {
			t.Lagging++
		}
		if i == 0 || len(p.Replicas) < t.Copies {
			t.Copies = len(p.Replicas)
		}
	}
	return t
}
