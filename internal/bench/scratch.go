package bench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	kafkago "github.com/segmentio/kafka-go"

	"holdfast/store/kafka"
)

// serverTimeout bounds one question to a server or a process.
const serverTimeout = 30 * time.Second

// A scratch is a Redis and a Kafka that were found empty, so that all they hold is the run's own.
type scratch struct {
	redis *goredis.Client
	kafka *kafkago.Client
}

// claimScratch only reads. It looks at every database and topic, since load alone would harm their owner.
func claimScratch(ctx context.Context, redisURL string, brokers []string) (*scratch, error) {
	options, err := goredis.ParseURL(redisURL)
	if err != nil || !strings.HasPrefix(redisURL, "redis://") || len(brokers) == 0 {
		return nil, errors.New("give a scratch Redis as --redis redis://HOST:PORT, and a scratch Kafka as --kafka HOST:PORT")
	}
	s := &scratch{goredis.NewClient(options), &kafkago.Client{Addr: kafkago.TCP(brokers...), Transport: &kafkago.Transport{}, Timeout: serverTimeout}}
	if err := s.checkEmpty(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *scratch) checkEmpty(ctx context.Context) error {
	keyspace, err := s.redis.Info(ctx, "keyspace").Result()
	if err != nil {
		return fmt.Errorf("--redis: %w", err)
	}
	if strings.Contains(keyspace, "keys=") {
		return errors.New("--redis holds keys, so it may be a site's: give an empty server")
	}
	metadata, err := s.kafka.Metadata(ctx, &kafkago.MetadataRequest{})
	if err != nil {
		return fmt.Errorf("--kafka: %w", err)
	}
	for _, topic := range metadata.Topics {
		if !topic.Internal {
			return fmt.Errorf("--kafka has the topic %s, so it may be a site's: give an empty server", topic.Name)
		}
	}
	return nil
}

// clear deletes Holdfast's keys and topics, so that the servers will do for another run.
func (s *scratch) clear(ctx context.Context) error {
	keys, err := s.redis.Keys(ctx, "holdfast:*").Result()
	if len(keys) > 0 {
		err = s.redis.Del(ctx, keys...).Err()
	}
	_, topicsErr := s.kafka.DeleteTopics(ctx, &kafkago.DeleteTopicsRequest{Topics: []string{kafka.EventsTopic, kafka.AssignmentsTopic}})
	if err := errors.Join(err, topicsErr); err != nil {
		return err
	}
	return await(ctx, "the servers are empty again", serverTimeout, func() error { return s.checkEmpty(ctx) })
}

func (s *scratch) close() error {
	s.kafka.Transport.(*kafkago.Transport).CloseIdleConnections()
	return s.redis.Close()
}

// figures returns the numbers of Redis's INFO, and the sizes of what Holdfast keeps there.
func (s *scratch) figures(ctx context.Context) (figures, error) {
	pipe := s.redis.Pipeline()
	info, seq := pipe.Info(ctx), pipe.HGet(ctx, "holdfast:{default}:head", "seq")
	sizes := map[string]*goredis.IntCmd{
		"keys": pipe.DBSize(ctx), "records": pipe.HLen(ctx, "holdfast:{default}:records"), "log": pipe.XLen(ctx, "holdfast:{default}:log"),
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("--redis: %w", err)
	}
	f := figures{}
	for line := range strings.Lines(info.Val() + "commits:" + seq.Val()) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), ":")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			f[name] = value
		}
	}
	for name, size := range sizes {
		f[name] = float64(size.Val())
	}
	return f, nil
}
