//go:build real

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"holdfast/esl"
	"holdfast/internal/testserver"
	"holdfast/internal/testswitch"
	"holdfast/store/kafka"
)

func TestDoctorFindsEachFaultOfARedis(t *testing.T) {
	server := testserver.StartRedis(t)
	run := func(command ...any) checkUp {
		server.Do(command...)
		return runDoctor(t, doctorConfig, "--redis", server.URL)
	}
	run("ping").passes().says(passed, "noeviction").says(passed, "appendonly is on").says(passed, "has not run here")
	require.EqualValues(t, 0, server.Do("dbsize"))
	run("set", "holdfast:format", "1").passes().says(passed, "format 1")
	run("config", "set", "appendonly", "no").passes().says(warned, "appendonly is off")
	server.Do("setrange", "ballast", 12<<20, "x")
	run("config", "set", "maxmemory", "24mb").passes().says(warned, "little room")
	run("config", "set", "maxmemory", "4mb").says(failed, "refuses commits")
	server.Do("config", "set", "maxmemory", "0")
	run("config", "set", "maxmemory-policy", "allkeys-lru").says(failed, "allkeys-lru", "noeviction")
	run("set", "holdfast:format", "2").says(failed, "upgrade Holdfast")
}

func TestDoctorFindsEachFaultOfARedisLogin(t *testing.T) {
	server := testserver.StartSecureRedis(t, "holdfast", doctorSecret, "~holdfast:* +@read +@write +@scripting -@dangerous +time +info +select +wait")
	run := func(url string) checkUp {
		return runDoctor(t, doctorConfig, "--redis", url, "--redis-ca", server.CAFile)
	}
	run(server.URL).passes()
	run(strings.Replace(server.URL, doctorSecret, doctorSecret+"x", 1)).says(failed, "login")
	runDoctor(t, doctorConfig, "--redis", server.URL).says(failed, "certificate", "--redis-ca")
	server.Do("acl", "setuser", "holdfast", "-info")
	run(server.URL).says(failed, "lacks a right")
	server.Do("config", "set", "requirepass", doctorSecret)
	runDoctor(t, doctorConfig, "--redis", "redis://"+server.Addr).says(failed, "login")
}

func TestDoctorSaysWhetherSentinelCouldFailOver(t *testing.T) {
	s := testserver.StartSentinel(t)
	runDoctor(t, doctorConfig, "--redis", s.URL).passes().says(passed, "3 Sentinels answer")
	runDoctor(t, doctorConfig, "--redis", s.Servers[1].URL).says(failed, "is a replica")
	s.Sentinels[1].Kill()
	s.Servers[1].Kill()
	runDoctor(t, doctorConfig, "--redis", s.URL).passes().says(warned, "from number 2").says(warned, "no replica")
}

func TestDoctorChecksEveryMasterOfACluster(t *testing.T) {
	cluster := testserver.StartCluster(t)
	runDoctor(t, doctorConfig, "--redis", cluster.URL).passes()
	last := cluster.Masters[len(cluster.Masters)-1]
	last.Do("config", "set", "maxmemory-policy", "allkeys-lru")
	runDoctor(t, doctorConfig, "--redis", cluster.URL).says(failed, last.Addr, "allkeys-lru")
}

func TestDoctorFindsEachFaultOfAKafka(t *testing.T) {
	server := testserver.StartKafka(t, testserver.KafkaOptions{User: "holdfast", Password: doctorSecret})
	run := func(password string) checkUp {
		return runDoctor(t, doctorConfig, "--kafka", server.Addr, "--kafka-ca", server.CAFile,
			"--kafka-sasl", "scram-sha-256", "--kafka-user", "holdfast", "--kafka-password", password)
	}
	run(doctorSecret+"x").says(failed, "login is refused")
	runDoctor(t, doctorConfig, "--kafka", server.Addr).says(failed, "--kafka-tls")
	run(doctorSecret).says(failed, kafka.EventsTopic, "may not use")
	server.Allow("holdfast", kafka.EventsTopic)
	server.Allow("holdfast", kafka.AssignmentsTopic)
	server.CreateTopic(kafka.EventsTopic, 2)
	run(doctorSecret).passes().says(passed, kafka.EventsTopic, "2 partitions").says(warned, kafka.AssignmentsTopic, "does not exist")

	// This broker answers at its own address, and advertises a proxy that is cut.
	server.Kill()
	proxied := testserver.StartKafka(t, testserver.KafkaOptions{Proxied: true})
	proxied.Proxy.Cut()
	config, err := os.ReadFile(proxied.Args[len(proxied.Args)-1])
	require.NoError(t, err)
	_, direct, _ := strings.Cut(string(config), "listeners=CLIENT://")
	direct, _, _ = strings.Cut(direct, ",")
	runDoctor(t, doctorConfig, "--kafka", direct).says(failed, proxied.Addr, "advertised.listeners")
}

func TestDoctorsRemediesWorkOnFreeSWITCH(t *testing.T) {
	site := testswitch.Real(t)
	sound := site.Sound(500, time.Second)
	sw := site.StartWith(testswitch.Options{Dialplan: "<!-- here -->"}, testswitch.Extras{
		Modules: []string{"mod_local_stream"},
		Configuration: `<configuration name="local_stream.conf"><directory name="moh/8000" path="` + filepath.Dir(sound) + `">
			<param name="rate" value="8000"/><param name="timer-name" value="soft"/></directory></configuration>`,
	})
	home := filepath.Dir(filepath.Dir(sw.LogFile()))
	edit := func(old, next string) {
		path := filepath.Join(home, "conf", "freeswitch.xml")
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), old, next, 1)), 0o600))
	}
	require.NoError(t, os.MkdirAll(filepath.Join(home, "sounds", "ivr", "8000"), 0o700))
	require.NoError(t, os.Link(sound, filepath.Join(home, "sounds", "ivr", "8000", "menu.wav")))
	run := func() checkUp { return runDoctor(t, withSounds("local_stream://moh", "ivr/menu.wav"), switchFlag(sw)) }

	edit("<!-- here -->", printed(t, esl.Dialplan{Nodes: []string{scripted(t, "connect\n\n")}, Numbers: "^5000$"}))
	run().says(failed, "no extensions", "run reloadxml")
	tellSwitch(t, sw, "reloadxml")
	run().passes().says(passed, "found 2 of 2")

	tellSwitch(t, sw, "fsctl api_expansion off")
	run().says(failed, "run fsctl api_expansion on")
	tellSwitch(t, sw, "fsctl api_expansion on")
	run().passes()

	edit(`<configuration name="modules.conf">`, `<configuration name="acl.conf">
		<network-lists>
		<list name="loopback.auto" default="deny"/>
		</network-lists>
		</configuration>
		<configuration name="modules.conf">`)
	tellSwitch(t, sw, "reloadacl")
	run().says(failed, "does not allow this host")
}
