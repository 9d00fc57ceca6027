//go:build !linux

package api

func limitSilence(uintptr) {}
