package testserver

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root is the top folder of the repository. It is found before any test can change its folder.
var Root = func() string {
	dir, _ := os.Getwd() // Without one, whatever opens a file under Root says so.
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// PublicData returns the path of a file in shared/data, which lies beside the repository, or skips the test.
func PublicData(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root, "..", "shared", "data", name)
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("../shared/data/%s is absent", name)
	}
	require.NoError(t, err)
	return path
}
