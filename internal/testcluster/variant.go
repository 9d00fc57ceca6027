package testcluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"holdfast/internal/testserver"
)

// An Edit replaces text that occurs exactly once in a source file.
type Edit struct {
	// File is absolute, or relative to Root.
	File, Old, New string
}

// Apply returns the text of the file at the path, with the edit made.
func (e Edit) Apply(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(text), e.Old), "%s must hold this exactly once: %s", e.File, e.Old)
	return strings.Replace(string(text), e.Old, e.New, 1)
}

// Variant builds a holdfast of the test's own, as if the edits had been made, and returns its path.
func Variant(t testing.TB, edits ...Edit) string {
	t.Helper()
	dir, replaced := t.TempDir(), map[string]string{}
	for i, edit := range edits {
		original := edit.File
		if !filepath.IsAbs(original) {
			original = filepath.Join(testserver.Root, original)
		}
		source, edited := replaced[original]
		if !edited {
			source, replaced[original] = original, filepath.Join(dir, fmt.Sprint(i, ".go"))
		}
		require.NoError(t, os.WriteFile(replaced[original], []byte(edit.Apply(t, source)), 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replaced})
	require.NoError(t, err)
	overlayFile, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "holdfast")
	require.NoError(t, os.WriteFile(overlayFile, overlay, 0o600))
	cmd := exec.Command("go", "build", "-overlay", overlayFile, "-o", binary, "./cmd/holdfast")
	cmd.Dir = testserver.Root
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

// ShiftedClock is the edit that sets a variant's wall clock a minute ahead. It
// changes package time, so its first build compiles everything afresh.
func ShiftedClock(t testing.TB) Edit {
	t.Helper()
	cmd := exec.Command("go", "env", "GOROOT")
	cmd.Dir = testserver.Root
	goroot, err := cmd.Output()
	require.NoError(t, err)
	const now = "func Now() Time {\n\tsec, nsec, mono := runtimeNow()\n"
	return Edit{File: filepath.Join(strings.TrimSpace(string(goroot)), "src", "time", "time.go"), Old: now, New: now + "\tsec += 60\n"}
}
