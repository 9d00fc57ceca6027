//go:build real

package series_test

import (
	"testing"

	"holdfast/internal/testserver"
)

func init() {
	databases["postgres"] = func(t testing.TB) func() string { return testserver.StartPostgres(t).NewDatabase }
}
