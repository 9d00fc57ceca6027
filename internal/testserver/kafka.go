package testserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// KafkaOptions choose what a broker offers besides plain, open access.
type KafkaOptions struct {
	// Proxied makes the broker advertise a Proxy, so that all traffic to Addr goes through it.
	Proxied bool
	// User and Password, if set, make Addr demand TLS and SASL (PLAIN or
	// SCRAM). The user may do nothing until KafkaAdmin.Allow.
	User, Password string
}

// Kafka is one Apache Kafka broker that is its own controller. It keeps its
// ports and data when it is killed and started again, and creates no topic unasked.
type Kafka struct {
	*Process
	// KafkaAdmin has its own listener, which no option affects.
	*KafkaAdmin
	Addr   string
	Proxy  *Proxy // with KafkaOptions.Proxied
	CAFile string // with KafkaOptions.User

	adminAddr string
}

// StartKafka starts a broker from the jars in $KAFKA_LIBS, or else in the repository's .cache/kafka.
func StartKafka(t testing.TB, o KafkaOptions) *Kafka {
	t.Helper()
	java := installed(t, "java")
	jvm := []string{"-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", filepath.Join(jars(t, "KAFKA_LIBS", "kafka", "kafka_*.jar"), "*")}

	listenAddr := FreeAddr(t)
	k := &Kafka{Addr: listenAddr, adminAddr: FreeAddr(t)}
	if o.Proxied {
		k.Proxy = StartProxy(t, listenAddr)
		k.Addr = k.Proxy.Addr
	}
	config := fmt.Sprintf(kafkaConfig, listenAddr, k.Addr, k.adminAddr, FreeAddr(t), t.TempDir())
	formatArgs := []string{"kafka.tools.StorageTool", "format", "--cluster-id", "aG9sZGZhc3QtdGVzdC0wMQ"}
	if o.User != "" {
		var keyFile string
		k.CAFile, keyFile = newCertificate(t)
		config += fmt.Sprintf(kafkaSecurity, keyFile, o.User, o.Password)
		for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
			formatArgs = append(formatArgs, "--add-scram", fmt.Sprintf("%s=[name=%s,password=%s]", mechanism, o.User, o.Password))
		}
	}
	configFile := writeFile(t, t.TempDir(), "server.properties", config)

	format := NewProcess(t, "kafka format", java, slices.Concat(jvm, formatArgs, []string{"--config", configFile})...)
	format.Start()
	require.Zero(t, format.Wait(), "format Kafka's storage")

	k.Process = NewProcess(t, "kafka "+k.Addr, java, append(jvm, "kafka.Kafka", configFile)...)
	k.KafkaAdmin = NewKafkaAdmin(t, k.adminAddr)
	k.Start()
	return k
}

// DirectAddr is a listener that no option affects.
func (k *Kafka) DirectAddr() string { return k.adminAddr }

// Start starts the broker, and returns when it serves clients.
func (k *Kafka) Start() {
	k.Process.t.Helper()
	earlier := len(k.Log())
	k.Process.Start()
	k.Await("Kafka has started", func() error {
		if !strings.Contains(k.Log()[earlier:], "Kafka Server started") {
			return errors.New("its log does not say so")
		}
		return nil
	})
}

func repository(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// A killed broker cannot register again until its old session has timed out,
// so the session is short.
const kafkaConfig = `process.roles=broker,controller
node.id=1
listeners=CLIENT://%[1]s,ADMIN://%[3]s,CONTROLLER://%[4]s
advertised.listeners=CLIENT://%[2]s,ADMIN://%[3]s,CONTROLLER://%[4]s
listener.security.protocol.map=CLIENT:PLAINTEXT,ADMIN:PLAINTEXT,CONTROLLER:PLAINTEXT
inter.broker.listener.name=ADMIN
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[4]s
log.dirs=%[5]s
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=2097152
broker.heartbeat.interval.ms=300
broker.session.timeout.ms=3000
`

// Later lines override earlier ones.
const kafkaSecurity = `listener.security.protocol.map=CLIENT:SASL_SSL,ADMIN:PLAINTEXT,CONTROLLER:PLAINTEXT
ssl.keystore.type=PEM
ssl.keystore.location=%s
listener.name.client.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.client.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s="%s";
listener.name.client.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.client.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
`
