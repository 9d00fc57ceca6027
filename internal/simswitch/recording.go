package simswitch

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const forever = time.Duration(math.MaxInt64)

var (
	tonePattern  = regexp.MustCompile(`%\((\d+),(\d+),([\d.,]+)\)`)
	loopsPattern = regexp.MustCompile(`;loops=(-?\d+)`)
)

// A recording is a sound that is being played.
type recording struct {
	notes   []note
	cycle   time.Duration // of all the notes
	loops   int           // negative for ever
	started time.Time
}

type note struct {
	length time.Duration
	tones  []int // none for a pause
}

// findRecording returns nil if there is no such sound.
func (c *core) findRecording(path string) *recording {
	r := &recording{loops: 1, started: time.Now()}
	if script, ok := strings.CutPrefix(path, "tone_stream://"); ok {
		r.compose(script)
		return r
	}
	if list, ok := strings.CutPrefix(path, "file_string://"); ok {
		return c.findRecordings(strings.Split(list, "!"))
	}
	sound, ok := c.Sounds[path]
	if length, silent := strings.CutPrefix(path, "silence_stream://"); silent {
		r.add(milliseconds(length))
	} else if ok {
		r.add(sound.Length, sound.Hz)
	} else {
		return nil
	}
	if r.cycle <= 0 {
		r.cycle, r.notes[0].length, r.loops = time.Second, time.Second, -1
	}
	return r
}

// findRecordings joins the sounds of a list, and skips those that are missing.
func (c *core) findRecordings(paths []string) *recording {
	all := &recording{loops: 1, started: time.Now()}
	for _, path := range paths {
		r := c.findRecording(path)
		if r == nil {
			continue
		}
		for range max(r.loops, 1) {
			for _, n := range r.notes {
				all.add(n.length, n.tones...)
			}
		}
		if r.loops < 0 {
			all.add(24*time.Hour, r.notes[0].tones...)
		}
	}
	if all.cycle == 0 {
		return nil
	}
	return all
}

// compose reads each %(ON,OFF,HZ,...) of a tone script, and ignores its settings.
func (r *recording) compose(script string) {
	for _, tone := range tonePattern.FindAllStringSubmatch(script, -1) {
		var tones []int
		for field := range strings.SplitSeq(tone[3], ",") {
			if hz, _ := strconv.ParseFloat(field, 64); hz > 0 {
				tones = append(tones, int(math.Round(hz)))
			}
		}
		r.add(milliseconds(tone[1]), tones...)
		r.add(milliseconds(tone[2]))
	}
	if loops := loopsPattern.FindStringSubmatch(script); loops != nil && leadingInt(loops[1]) != 0 {
		r.loops = leadingInt(loops[1])
	}
}

func (r *recording) add(length time.Duration, tones ...int) {
	r.notes = append(r.notes, note{length, tones})
	r.cycle += length
}

func (r *recording) length() time.Duration {
	if r.loops < 0 {
		return forever
	}
	return r.cycle * time.Duration(r.loops)
}

func (r *recording) tonesNow() []int {
	position := time.Since(r.started) % max(r.cycle, 1)
	for _, n := range r.notes {
		if position -= n.length; position < 0 {
			return n.tones
		}
	}
	return nil
}

func milliseconds(text string) time.Duration {
	return time.Duration(leadingInt(text)) * time.Millisecond
}
