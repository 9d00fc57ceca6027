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
// for each content, or failure to read, that differs from the last; what the
// file holds when Watch begins is not a change. A content counts only when two
// reads running agree, so that a half-saved file is not applied.
//
// It compares content because events and times miss what editors, network
// file systems and Kubernetes do: renames, swapped links and preserved dates.
func Watch(ctx context.Context, path string, interval time.Duration, changed func(File, error)) {
	first, _ := observe(path) // The reading holds the failure.
	watch(ctx, path, first, interval, changed)
}

// WatchSince is [Watch], from the bytes that [Read] returned. It misses no edit made in between.
func WatchSince(ctx context.Context, path string, text []byte, interval time.Duration, changed func(File, error)) {
	watch(ctx, path, reading{text: string(text)}, interval, changed)
}

func watch(ctx context.Context, path string, reported reading, interval time.Duration, changed func(File, error)) {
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
