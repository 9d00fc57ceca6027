package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.uber.org/zap"

	"holdfast/acd"
	"holdfast/analytics/database"
)

// Why a recording cannot be played.
var (
	ErrNotRecorded = errors.New("the contact has no such recording")
	ErrNoFolder    = errors.New("the recording is on the switch, and outside any folder that --recordings gives this tenant")
	ErrNoFile      = errors.New("the recording's file is not in the folder that --recordings names")
)

const (
	tenantPlaceholder = "{tenant}"
	discardsAtOnce    = 200
)

// Recordings says where this process finds the switches' files.
type Recordings struct{ onSwitch, here string }

// ParseRecordings reads FOLDER, or FOLDER_ON_SWITCH=FOLDER_HERE. A tenant chooses its own recordings'
// paths, so each has a folder to itself: with {tenant} at the end of both, or else only the default one.
func ParseRecordings(text string) (*Recordings, error) {
	onSwitch, here, mapped := strings.Cut(text, "=")
	if !mapped {
		here = onSwitch
	}
	r := &Recordings{path.Clean(onSwitch), filepath.Clean(here)}
	for _, folder := range []string{r.onSwitch, r.here} {
		if strings.Contains(strings.TrimSuffix(folder, "/"+tenantPlaceholder), "{") || r.shared() != (path.Base(folder) == tenantPlaceholder) {
			return nil, errors.New(tenantPlaceholder + " must be the last part of both folders, or of neither")
		}
	}
	if !path.IsAbs(r.onSwitch) || here == "" {
		return nil, errors.New("give the folder's full path on the switch, and after = its path here if that differs")
	}
	return r, nil
}

func (r *Recordings) shared() bool { return path.Base(r.onSwitch) == tenantPlaceholder }

// locate returns the tenant's folder here, and a recording's name in it.
func (r *Recordings) locate(tenant, recording string) (folder, name string, err error) {
	if r == nil || !r.shared() && tenant != acd.DefaultTenant || !filepath.IsLocal(tenant) || strings.Contains(tenant, "/") || tenant == "." {
		return "", "", ErrNoFolder
	}
	if !path.IsAbs(recording) { // The switch puts it under its recordings_dir.
		recording = strings.TrimSuffix(r.onSwitch, tenantPlaceholder) + "/" + recording
	}
	name, inside := strings.CutPrefix(path.Clean(recording), strings.TrimSuffix(strings.Replace(r.onSwitch, tenantPlaceholder, tenant, 1), "/")+"/")
	if !inside {
		return "", "", ErrNoFolder
	}
	return strings.Replace(r.here, tenantPlaceholder, tenant, 1), name, nil
}

// within runs an action that no link can lead out of the tenant's folder.
func (r *Recordings) within(tenant, recording string, act func(root *os.Root, name string) error) error {
	folder, name, err := r.locate(tenant, recording)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoFile, err)
	}
	defer func() { _ = root.Close() }() // Nothing was written through it.
	return act(root, name)
}

// remove takes a file that is not there for removed, so long as its folder is.
func (r *Recordings) remove(tenant, recording string) error {
	return r.within(tenant, recording, func(root *os.Root, name string) error {
		if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// Recording opens a visit's recording, or with visit 0 the first that is in scope.
func (db *DB) Recording(ctx context.Context, s Scope, key string, number int) (file *os.File, err error) {
	j, err := db.journal(ctx, s.Tenant, key)
	if err != nil {
		return nil, err
	}
	if j.present(s, false) == nil {
		return nil, ErrNoContact
	}
	for _, v := range j.Visits {
		if v.Recording == "" || !s.has(v.Queue) || number != 0 && number != v.Number {
			continue
		}
		err = db.Recordings.within(s.Tenant, v.Recording, func(root *os.Root, name string) (err error) {
			if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
				return errors.Join(ErrNoFile, err)
			}
			file, err = root.Open(name)
			return err
		})
		return file, err
	}
	return nil, ErrNotRecorded
}

// discard notes the recordings to delete, in the transaction that forgets them, so that no crash leaves one behind.
func (w *writer) discard() error {
	var rows [][]any
	for _, recording := range w.discarded {
		if _, _, err := w.db.Recordings.locate(w.tenant, recording); err == nil {
			rows = append(rows, []any{w.tenant, digest(recording), database.Storable(recording, maxText)})
		}
	}
	if left := len(w.discarded) - len(rows); left > 0 {
		w.db.Log.Warn("old or erased recordings are outside --recordings, and must be deleted on the switch", zap.String("tenant", w.tenant), zap.Int("recordings", left))
	}
	return w.Insert("discards (tenant, id, path)", rows, "DO NOTHING")
}

// emptyDiscards deletes the noted recordings. Those that it cannot stay noted, and it returns the last one's error.
func (db *DB) emptyDiscards(ctx context.Context, tenant string) (failure error) {
	for id := ""; db.Recordings != nil; {
		var recording string
		noted := map[string]string{}
		err := db.read(ctx, func(t *tx) error {
			return t.Each([]any{&id, &recording}, func() { noted[id] = recording }, "SELECT id, path FROM discards WHERE tenant = ? AND id > ? ORDER BY id LIMIT ?", tenant, id, discardsAtOnce)
		})
		if err != nil || len(noted) == 0 {
			return errors.Join(err, failure)
		}
		var gone []string
		for id, recording := range noted {
			if err := db.Recordings.remove(tenant, recording); err != nil {
				failure = err
			} else {
				gone = append(gone, id)
			}
		}
		if len(gone) == 0 {
			continue
		}
		err = db.write(ctx, func(t *tx) error {
			return t.Exec("DELETE FROM discards WHERE tenant = ? AND id IN "+database.Placeholders(len(gone)), append([]any{tenant}, database.Values(gone)...)...)
		})
		if err != nil {
			return err
		}
		db.Database.Erased() // A path can hold a customer's number.
	}
	return nil
}
