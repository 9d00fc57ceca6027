//go:build real

package results

import (
	"testing"

	"holdfast/internal/testserver"
)

func init() {
	databases["postgres"] = func(t testing.TB) func() string { return testserver.StartPostgres(t).NewDatabase }
}
