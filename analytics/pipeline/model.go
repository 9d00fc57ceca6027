package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"holdfast/analytics/text"
)

// A ModelFile is a file that the settings name.
type ModelFile struct {
	Key      string    `json:"key" enum:"topic_model,sentiment_model"`
	File     string    `json:"file"`
	LoadedAt time.Time `json:"loaded_at,omitzero" doc:"Absent if no version of it is in use, so that the word lists apply."`
	Problem  string    `json:"problem,omitempty" doc:"Why the file cannot be used as it is now."`
}

type model struct {
	ModelFile
	kind   text.Kind
	loaded *text.Model
	// seen is the file as it was last read, well or not.
	seen fs.FileInfo
}

// refresh follows the file, and reports whether another model now applies. One
// that has loaded stays in use while its file is missing or half-written.
func (m *model) refresh(folder, file string, log *zap.Logger) (changed bool) {
	if file != m.File {
		*m, changed = model{ModelFile: ModelFile{Key: m.Key, File: file}, kind: m.kind}, true
	}
	if file == "" {
		return changed
	}
	path := filepath.Join(folder, file)
	info, err := os.Stat(path)
	if err == nil && m.seen != nil && os.SameFile(info, m.seen) && info.Size() == m.seen.Size() && info.Mode() == m.seen.Mode() && info.ModTime().Equal(m.seen.ModTime()) {
		return changed
	}
	var next *text.Model
	switch m.seen = info; {
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New(path + " does not exist; put the file there, or name its folder with --models")
	case err == nil && !info.Mode().IsRegular():
		err = errors.New(path + " is not a file")
	case err == nil:
		next, err = text.LoadModel(path, m.kind)
	}
	if err != nil {
		if err.Error() != m.Problem {
			log.Error("a model cannot be loaded", zap.String("key", m.Key), zap.Bool("earlier_version_in_use", m.loaded != nil), zap.Error(err))
		}
		m.Problem = err.Error()
		return changed
	}
	m.loaded, m.LoadedAt, m.Problem = next, time.Now().UTC(), ""
	log.Info("loaded a model", zap.String("key", m.Key), zap.String("path", path))
	return true
}
