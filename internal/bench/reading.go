package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
)

// figures are one process's or server's numbers, by name.
type figures map[string]float64

// The names of some figures, and of the parts that are no role.
const (
	cpuSeconds    = "process_cpu_seconds_total"
	residentBytes = "process_resident_memory_bytes"
	heapBytes     = "go_memstats_heap_alloc_bytes"
	stackBytes    = "go_memstats_stack_inuse_bytes"
	redisCommands = "total_commands_processed"
	redisIn       = "total_net_input_bytes"
	redisOut      = "total_net_output_bytes"

	redisPart  = "Redis"
	switchPart = "switch and phones"
	wholePart  = "whole machine"
)

// A reading is every part's figures at one moment.
type reading struct {
	at    time.Time
	parts map[string]figures
}

func (s *site) read(ctx context.Context) (r reading, err error) {
	r = reading{time.Now(), map[string]figures{}}
	for _, p := range s.processes {
		if r.parts[p.role], err = p.figures(ctx); err != nil {
			return r, err
		}
	}
	redis, err := s.scratch.figures(ctx)
	if err != nil {
		return r, err
	}
	redis[cpuSeconds], r.parts[redisPart] = redis["used_cpu_sys"]+redis["used_cpu_user"], redis
	r.parts[switchPart], r.parts[wholePart] = ownCPU()
	return r, nil
}

// ownCPU reads this process's CPU time and the machine's. Both are empty where there is no /proc.
func ownCPU() (own, machine figures) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, nil
	}
	self, _ := fs.Self() // Each error leaves a zero.
	mine, _ := self.Stat()
	all, _ := fs.Stat()
	t := all.CPUTotal
	return figures{cpuSeconds: mine.CPUTime()}, figures{cpuSeconds: t.User + t.Nice + t.System + t.IRQ + t.SoftIRQ}
}

// since returns how much each figure has grown.
func (r reading) since(before reading) (growth map[string]figures, seconds float64) {
	growth = map[string]figures{}
	for part, f := range r.parts {
		growth[part] = figures{}
		for name, value := range f {
			growth[part][name] = value - before.parts[part][name]
		}
	}
	return growth, r.at.Sub(before.at).Seconds()
}

// within returns the lowest bound of a histogram that holds a share of its observations.
func (f figures) within(histogram string, share float64) float64 {
	lowest := math.Inf(1)
	for name, count := range f {
		if text, is := strings.CutPrefix(name, histogram+`_bucket{le="`); is && count >= share*f[histogram+"_count"] {
			bound, _ := strconv.ParseFloat(strings.TrimSuffix(text, `"}`), 64) // Prometheus writes only numbers here.
			lowest = min(lowest, bound)
		}
	}
	return lowest
}

// shows fails unless a metric has a value.
func (p *process) shows(ctx context.Context, metric string, want float64) error {
	f, err := p.figures(ctx)
	if got, found := f[metric]; err == nil && (!found || got != want) {
		return fmt.Errorf("%s is not yet %v", metric, want)
	}
	return err
}

// profiled runs work that lasts about so long, and meanwhile takes profiles if they are wanted.
func (s *site) profiled(ctx context.Context, length time.Duration, work func()) error {
	if s.Profiles == "" {
		work()
		return nil
	}
	if err := os.MkdirAll(s.Profiles, 0o700); err != nil {
		return err
	}
	own, err := os.Create(filepath.Join(s.Profiles, "switch.cpu"))
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, p := range s.processes {
		group.Go(func() error { return p.profile(ctx, s.Profiles, length) })
	}
	err = pprof.StartCPUProfile(own)
	work()
	pprof.StopCPUProfile()
	return errors.Join(err, group.Wait(), own.Close())
}
