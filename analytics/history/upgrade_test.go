package history

import (
	"os"
	"regexp"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"
)

func TestADatabaseOfFormat1IsUpgradedWhole(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		dialect, folder, rows := goose.DialectSQLite3, "sqlite", string(must(os.ReadFile("testdata/format-1.sql")))
		if r.db.Database.File == "" {
			dialect, folder, rows = goose.DialectPostgres, "postgres", regexp.MustCompile(`,X'(\w*)'`).ReplaceAllString(rows, `,'\x$1'`)
		}
		pool := r.db.Database.Writers
		must(must(goose.NewProvider(dialect, pool, os.DirFS("../database/migrations/"+folder))).UpTo(t.Context(), 1))
		must(pool.Exec(rows))
		before := dump(t, r.db, tables...)

		require.Equal(t, map[string]string{"log/default": "v1 9 x"}, must(r.db.Marks(t.Context())))
		require.Equal(t, before, dump(t, r.db, tables...))
		require.Empty(t, dump(t, r.db, "findings"))
		chats, _, err := r.db.Contacts(t.Context(), Search{Scope: everybody, Customer: CustomerOf(r.Tenant, "c-1"), Page: Page{Limit: 10}})
		require.NoError(t, err)
		require.Equal(t, "my parcel is late", must(r.db.Contact(t.Context(), everybody, chats[0].Key)).Messages[0].Text)
		require.Equal(t, 60.0, must(r.db.Queues(t.Context(), r.today())).Total.TalkSeconds)
	})
}
