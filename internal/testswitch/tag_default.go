//go:build !real

package testswitch

const withReal = false
