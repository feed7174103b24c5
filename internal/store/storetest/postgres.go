package storetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"toolgate/internal/testenv"
)

// cluster is the one PostgreSQL of a test binary, started when first needed.
// It listens on a Unix socket in its own folder and on no port.
var cluster postgres

type postgres struct {
	once        sync.Once
	bin, folder string
	err         error
}

var errNoPostgres = errors.New("PostgreSQL is not installed (no initdb)")

// Main runs a package's tests and then stops PostgreSQL.
func Main(m *testing.M) {
	status := m.Run()
	if cluster.folder != "" {
		_ = cluster.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")
		_ = os.RemoveAll(cluster.folder)
	}
	os.Exit(status)
}

func (p *postgres) newDatabase(t *testing.T) string {
	t.Helper()
	p.once.Do(func() { p.err = p.start() })
	if errors.Is(p.err, errNoPostgres) {
		testenv.Missing(t, p.err.Error())
	}
	if p.err != nil {
		t.Fatal(p.err)
	}
	db, err := sql.Open("pgx", p.url("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	name := "test_" + strings.ToLower(rand.Text())
	if _, err := db.ExecContext(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return p.url(name)
}

func (p *postgres) url(database string) string {
	return "postgres://toolgate@/" + database + "?host=" + url.QueryEscape(p.folder)
}

func (p *postgres) start() error {
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return errNoPostgres
	}
	p.bin = filepath.Dir(found[0])
	var err error
	if p.folder, err = os.MkdirTemp("", "toolgate-postgres"); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := exec.CommandContext(context.Background(), "chown", "postgres", p.folder).Run(); err != nil {
			return fmt.Errorf("give the cluster to the user postgres: %w", err)
		}
	}
	err = p.run("initdb", "--pgdata=data", "--username=toolgate", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	return p.run("pg_ctl", "start", "--pgdata=data", "--log=log", "--options=-F -h '' -k "+p.folder)
}

func (p *postgres) run(program string, args ...string) error {
	argv := append([]string{filepath.Join(p.bin, program)}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		argv = append([]string{"runuser", "-u", "postgres", "--"}, argv...)
	}
	cmd := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	cmd.Dir = p.folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
