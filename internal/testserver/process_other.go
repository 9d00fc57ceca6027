//go:build !linux

package testserver

import "syscall"

// dieWithParent does nothing: only Linux offers it.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
