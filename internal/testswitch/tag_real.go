//go:build real

package testswitch

const withReal = true
