package testserver

import "syscall"

// dieWithParent covers a test binary that panics or times out, which runs no cleanup.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
