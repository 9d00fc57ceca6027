package testserver

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Postgres is one PostgreSQL server. It keeps its port and its data when it is killed and started again.
type Postgres struct {
	*Process
	// URL is that of an empty database.
	Addr, URL string

	databases int
}

// StartPostgres starts a server, with any extra settings as NAME=VALUE.
func StartPostgres(t testing.TB, settings ...string) *Postgres {
	t.Helper()
	programs, port := postgresPrograms(t), FreePort(t)
	dir, err := os.MkdirTemp("", "postgres") // Another user could not enter the test's own.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	p := &Postgres{Addr: loopback(port)}
	p.Process = NewProcess(t, "postgres "+p.Addr, filepath.Join(programs, "initdb"), "-D", "data", "-U", "holdfast", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	t.Cleanup(p.Kill)
	if p.Dir = dir; os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		p.credential = nobody(t)
		require.NoError(t, os.Chown(dir, int(p.credential.Uid), int(p.credential.Gid)))
	}
	p.Process.Start()
	require.Zero(t, p.Wait(), "initdb failed")

	p.Use(filepath.Join(programs, "postgres"))
	p.Args = []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", ""}
	for _, setting := range settings {
		p.Args = append(p.Args, "-c", setting)
	}
	p.Start()
	p.URL = p.NewDatabase()
	return p
}

// postgresPrograms looks where Debian keeps them, off the PATH, and then on it.
func postgresPrograms(t testing.TB) string {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return filepath.Dir(installed(t, "initdb"))
}

func nobody(t testing.TB) *syscall.Credential {
	account, err := user.Lookup("nobody")
	require.NoError(t, err)
	var c syscall.Credential
	_, err = fmt.Sscan(account.Uid+" "+account.Gid, &c.Uid, &c.Gid)
	require.NoError(t, err)
	return &c
}

// Start starts the server, and returns when it has recovered.
func (p *Postgres) Start() {
	p.t.Helper()
	p.Process.Start()
	p.Await("PostgreSQL answers", func() error { return p.exec("SELECT 1") })
}

// Kill ends the server as a crash would, but with its children, which would otherwise keep it from starting again.
func (p *Postgres) Kill() {
	if p.Running() {
		p.Thaw()
		p.signal(syscall.SIGQUIT)
		p.Wait()
	}
}

// NewDatabase returns the URL of another empty database.
func (p *Postgres) NewDatabase() string {
	p.t.Helper()
	p.databases++
	name := "history" + strconv.Itoa(p.databases)
	require.NoError(p.t, p.exec("CREATE DATABASE "+name))
	return p.urlOf(name)
}

func (p *Postgres) urlOf(database string) string {
	return "postgres://holdfast@" + p.Addr + "/" + database + "?sslmode=disable"
}

func (p *Postgres) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, p.urlOf("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // The statement is done, or has failed.
	_, err = conn.Exec(ctx, statement)
	return err
}
