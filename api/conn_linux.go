package api

import "golang.org/x/sys/unix"

func limitSilence(socket uintptr) {
	_ = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(deadAfter.Milliseconds())) // Otherwise the kernel's own holds.
}
