package testserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// KafkaAdmin inspects and changes a broker. It uses another client library
// than Holdfast does, so that the two cannot agree on a mistake.
type KafkaAdmin struct {
	t    testing.TB
	addr string
}

// NewKafkaAdmin returns an admin for the broker at addr, real or fake.
func NewKafkaAdmin(t testing.TB, addr string) *KafkaAdmin {
	return &KafkaAdmin{t, addr}
}

// ask sends one request on a new client, which has nothing stale from before a restart.
func ask[Response kmsg.Response](a *KafkaAdmin, request kmsg.Request) Response {
	a.t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(a.addr))
	require.NoError(a.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	response, err := client.Request(ctx, request)
	require.NoError(a.t, err)
	return response.(Response)
}

// Partitions returns how many partitions a topic has: none if it is missing.
func (a *KafkaAdmin) Partitions(topic string) int {
	a.t.Helper()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	return len(ask[*kmsg.MetadataResponse](a, request).Topics[0].Partitions)
}

// CreateTopic creates a topic, unless it exists.
func (a *KafkaAdmin) CreateTopic(topic string, partitions int) {
	a.t.Helper()
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: int32(partitions), ReplicationFactor: 1}}
	a.succeeded(ask[*kmsg.CreateTopicsResponse](a, request).Topics[0].ErrorCode, kerr.TopicAlreadyExists)
	Until(a.t, topic+" exists", func() error {
		if a.Partitions(topic) == 0 {
			return kerr.UnknownTopicOrPartition
		}
		return nil
	})
}

// DeleteTopic deletes a topic, if it exists. A running Holdfast soon creates it again.
func (a *KafkaAdmin) DeleteTopic(topic string) {
	a.t.Helper()
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames, request.Topics = []string{topic}, []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	a.succeeded(ask[*kmsg.DeleteTopicsResponse](a, request).Topics[0].ErrorCode, kerr.UnknownTopicOrPartition)
}

// GrowTopic raises the number of a topic's partitions.
func (a *KafkaAdmin) GrowTopic(topic string, partitions int) {
	a.t.Helper()
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: topic, Count: int32(partitions)}}
	a.succeeded(ask[*kmsg.CreatePartitionsResponse](a, request).Topics[0].ErrorCode, nil)
}

// TopicSetting returns one of a topic's settings, such as retention.ms.
func (a *KafkaAdmin) TopicSetting(topic, name string) string {
	a.t.Helper()
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{name}},
	}
	settings := ask[*kmsg.DescribeConfigsResponse](a, request).Resources[0].Configs
	require.Len(a.t, settings, 1)
	return *settings[0].Value
}

// Allow lets a user read and write a topic, and no more.
func (a *KafkaAdmin) Allow(user, topic string) {
	a.t.Helper()
	request := kmsg.NewPtrCreateACLsRequest()
	for _, operation := range []kmsg.ACLOperation{kmsg.ACLOperationRead, kmsg.ACLOperationWrite} {
		request.Creations = append(request.Creations, kmsg.CreateACLsRequestCreation{
			ResourceType: kmsg.ACLResourceTypeTopic, ResourceName: topic, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
			Principal: "User:" + user, Host: "*", Operation: operation, PermissionType: kmsg.ACLPermissionTypeAllow,
		})
	}
	for _, result := range ask[*kmsg.CreateACLsResponse](a, request).Results {
		a.succeeded(result.ErrorCode, nil)
	}
}

func (a *KafkaAdmin) succeeded(code int16, harmless error) {
	a.t.Helper()
	if err := kerr.ErrorForCode(code); !errors.Is(err, harmless) {
		require.NoError(a.t, err)
	}
}

// ReadTopic returns every message that the topic holds now, in order within
// each partition. A missing topic holds none.
func (a *KafkaAdmin) ReadTopic(topic string) []*kgo.Record {
	a.t.Helper()
	const earliest, latest = -2, -1
	first, end := a.offsets(topic, earliest), a.offsets(topic, latest)
	unread := map[int32]kgo.Offset{}
	for partition := range end {
		if first[partition] < end[partition] {
			unread[partition] = kgo.NewOffset().AtStart()
		}
	}
	if len(unread) == 0 {
		return nil
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(a.addr), kgo.FetchMaxWait(100*time.Millisecond),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: maps.Clone(unread)}))
	require.NoError(a.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var records []*kgo.Record
	for len(unread) > 0 {
		fetches := client.PollFetches(ctx)
		require.NoError(a.t, fetches.Err())
		for _, record := range fetches.Records() {
			records = append(records, record)
			if record.Offset+1 >= end[record.Partition] {
				delete(unread, record.Partition)
			}
		}
	}
	return records
}

func (a *KafkaAdmin) offsets(topic string, timestamp int64) map[int32]int64 {
	a.t.Helper()
	offsets := map[int32]int64{}
	Until(a.t, "every partition has a leader", func() error {
		request := kmsg.NewPtrListOffsetsRequest()
		request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic}}
		for partition := range a.Partitions(topic) {
			request.Topics[0].Partitions = append(request.Topics[0].Partitions,
				kmsg.ListOffsetsRequestTopicPartition{Partition: int32(partition), CurrentLeaderEpoch: -1, Timestamp: timestamp, MaxNumOffsets: 1})
		}
		if len(request.Topics[0].Partitions) == 0 {
			return nil
		}
		for _, p := range ask[*kmsg.ListOffsetsResponse](a, request).Topics[0].Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return fmt.Errorf("partition %d: %w", p.Partition, err)
			}
			offsets[p.Partition] = p.Offset
		}
		return nil
	})
	return offsets
}
