package esl

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ErrUnchecked means that only playing a sound could show whether it plays.
var ErrUnchecked = errors.New("only a call can check this kind of sound")

// A ModuleError names a module that a sound needs and the switch lacks.
type ModuleError string

func (module ModuleError) Error() string { return string(module) + " is not loaded" }

// soundParameters may hold a password, as may a URL. No error repeats either.
var soundParameters = regexp.MustCompile(`^(\{[^}]*\}\s*)+`)

// rates name the folders, and the streams, in which the switch also looks for a sound.
var rates = []string{"8000", "16000", "32000", "48000"}

// FindSound looks for a sound where playback would.
func (e *Exam) FindSound(sound string) error {
	sound = soundParameters.ReplaceAllString(sound, "")
	scheme, rest, isURL := strings.Cut(sound, "://")
	switch {
	case strings.HasPrefix(sound, "phrase:"), strings.HasPrefix(sound, "say:"):
		return ErrUnchecked
	case !isURL:
		return e.findFile(sound)
	case scheme == "tone_stream", scheme == "silence_stream":
		return e.need("mod_tone_stream")
	case scheme == "local_stream":
		return e.findStream(rest)
	case scheme == "file_string":
		var unchecked error
		for part := range strings.SplitSeq(rest, "!") {
			if err := e.FindSound(part); errors.Is(err, ErrUnchecked) {
				unchecked = err
			} else if err != nil {
				return err
			}
		}
		return unchecked
	}
	return ErrUnchecked
}

func (e *Exam) need(module string) error {
	if !e.HasModule(module) {
		return ModuleError(module)
	}
	return nil
}

func (e *Exam) findStream(name string) error {
	if err := e.need("mod_local_stream"); err != nil {
		return err
	}
	for line := range strings.Lines(e.ask("local_stream", "show")) {
		stream, _, _ := strings.Cut(line, ",")
		if rate, found := strings.CutPrefix(stream, name+"/"); stream == name || found && slices.Contains(rates, rate) {
			return nil
		}
	}
	return fmt.Errorf("no stream %q is running", name)
}

func (e *Exam) findFile(file string) error {
	file, _, _ = strings.Cut(file, "@@") // An offset may follow.
	if !path.IsAbs(file) {
		file = e.ask("global_getvar", "sound_prefix") + "/" + file
	}
	exists := func(file string) bool { return e.ask("file_exists", file) == "true" }
	if path.Ext(file) == "" { // The call's codec comes first.
		if exists(file+".PCMU") || exists(file+".PCMA") {
			return e.need("mod_native_file")
		}
		file += ".wav"
	}
	folder, name := path.Split(file)
	if !exists(file) && !slices.ContainsFunc(rates, func(rate string) bool { return exists(folder + rate + "/" + name) }) {
		return fmt.Errorf("there is no file %s", file)
	}
	if !strings.EqualFold(path.Ext(file), ".wav") { // Any of several modules may play it.
		return ErrUnchecked
	}
	return e.need("mod_sndfile")
}
