package config

import (
	"context"
	"time"
)

// A reading is what a path held, or why it could not be read.
type reading struct{ text, failure string }

func observe(path string) (reading, error) {
	text, err := load(path)
	if err != nil {
		return reading{failure: err.Error()}, err
	}
	return reading{text: string(text)}, nil
}

// Watch reads the file at every interval until ctx ends. It calls changed once
// for each content, or failure to read, that differs from the last, starting
// from the bytes that [Read] returned. A content counts only when two
// reads running agree, so that a half-saved file is not applied.
//
// It compares content because events and times miss what editors, network
// file systems and Kubernetes do: renames, swapped links and preserved dates.
func Watch(ctx context.Context, path string, known []byte, interval time.Duration, changed func(File, error)) {
	reported := reading{text: string(known)}
	previous := reported
	for {
		// A ticker would fire at once after a slow callback, and two reads so close prove nothing.
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		current, err := observe(path)
		if current == previous && current != reported {
			var file File
			if reported = current; err == nil {
				file, err = Parse(path, []byte(current.text))
			}
			changed(file, err)
		}
		previous = current
	}
}
