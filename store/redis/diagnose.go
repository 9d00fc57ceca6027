package redis

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	goredis "github.com/redis/go-redis/v9"
)

// What Diagnose makes of a refusal. Redis's own text can repeat a command's arguments, and so a password.
var (
	ErrLogin  = errors.New("the login is missing or refused")
	ErrRights = errors.New("the account lacks a right")
)

// A Diagnosis is what Redis says of itself.
type Diagnosis struct {
	Masters []Master
	// Format is empty until Holdfast first runs. Readable says whether this version could use the data.
	Format   string
	Readable bool
	// Sentinels counts those in the URL, and SilentSentinels gives the places of those that name no master.
	Sentinels       int
	SilentSentinels []string
}

// A Master is a server that takes Holdfast's writes, or should.
type Master struct {
	// Addr is set on a Cluster only.
	Addr    string
	Version string
	// Old is set if the version cannot trim a stream by id.
	Old       bool
	IsReplica bool
	Replicas  int64
	Policy    string
	// Evicts is set if the policy could discard Holdfast's keys.
	Evicts     bool
	AppendOnly bool
	// DiskFails is set if the last append or snapshot failed.
	DiskFails bool
	// MaxMemory is zero if there is no limit.
	UsedMemory, MaxMemory int64
}

// Diagnose only reads, unlike Verify.
func (s *Store) Diagnose(ctx context.Context) (d Diagnosis, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*callTimeout)
	defer cancel()
	var mu sync.Mutex
	err = s.onEveryMaster(ctx, func(ctx context.Context, server goredis.Cmdable) error {
		info, err := server.Info(ctx).Result()
		master := parseMaster(info)
		if client, ok := server.(*goredis.Client); ok && server != s.calls {
			master.Addr = client.Options().Addr
		}
		mu.Lock()
		defer mu.Unlock()
		d.Masters = append(d.Masters, master)
		return err
	})
	if err == nil {
		d.Format, err = s.calls.Get(ctx, formatKey).Result()
	}
	if err != nil && !errors.Is(err, goredis.Nil) {
		return Diagnosis{}, classify(err)
	}
	version, notNumber := strconv.Atoi(d.Format)
	d.Readable = err != nil || notNumber == nil && version <= format
	if s.sentinels != nil {
		d.Sentinels, d.SilentSentinels = len(s.sentinels.clients), s.sentinels.silent(ctx)
	}
	return d, nil
}

var aboutLogin = regexp.MustCompile(`WRONGPASS|NOAUTH|ERR .*\b(?i:auth|hello|password)\b`)

func classify(err error) error {
	text := err.Error() // The errors of several Sentinels are joined, so their types are of no use.
	switch {
	case strings.Contains(text, "NOPERM"):
		return ErrRights
	case aboutLogin.MatchString(text):
		return ErrLogin
	}
	return err
}

func parseMaster(info string) Master {
	fields := map[string]string{}
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64) // A hosted service may leave a field out.
		return n
	}
	version := strings.Split(fields["redis_version"]+".", ".")
	major, minor := number(version[0]), number(version[1])
	return Master{
		Version:    fields["redis_version"],
		Old:        major > 0 && (major < 6 || major == 6 && minor < 2),
		IsReplica:  fields["role"] == "slave",
		Replicas:   number(fields["connected_slaves"]),
		Policy:     fields["maxmemory_policy"],
		Evicts:     strings.HasPrefix(fields["maxmemory_policy"], "allkeys"),
		AppendOnly: fields["aof_enabled"] == "1",
		DiskFails:  fields["aof_last_write_status"] == "err" || fields["rdb_last_bgsave_status"] == "err",
		UsedMemory: number(fields["used_memory"]),
		MaxMemory:  number(fields["maxmemory"]),
	}
}

// silent returns the Sentinels that do not name a master, by their place in the URL.
func (s *sentinels) silent(ctx context.Context) (places []string) {
	for i, client := range s.clients {
		ctx, cancel := context.WithTimeout(ctx, 2*sentinelTimeout)
		if _, err := s.ask(ctx, client); err != nil {
			places = append(places, strconv.Itoa(i+1))
		}
		cancel()
	}
	return places
}
