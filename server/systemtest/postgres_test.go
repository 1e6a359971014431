//go:build system

package systemtest

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"frost/internal/hub/hubtest"
	"frost/server/store"
)

// postgres is a cluster of the tests' own, reached by a socket in its folder.
type postgres struct {
	programs, dir string
	owner         *syscall.Credential // PostgreSQL will not run as root
}

var (
	cluster      *postgres
	startCluster = sync.OnceFunc(func() {
		programs, err := exec.Command("pg_config", "--bindir").Output()
		if err != nil {
			panic(fmt.Sprintf("these tests need PostgreSQL's server, and pg_config on PATH: %v", err))
		}
		cluster = &postgres{programs: strings.TrimSpace(string(programs)), dir: must(os.MkdirTemp("", "frost-pg-"))}
		if os.Geteuid() == 0 {
			account := must(user.Lookup("nobody"))
			uid, gid := must(strconv.Atoi(account.Uid)), must(strconv.Atoi(account.Gid))
			cluster.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
			// Root's group lets a server in its own user namespace reach the socket.
			must(0, errors.Join(os.Chown(cluster.dir, uid, os.Getegid()), os.Chmod(cluster.dir, 0o710)))
		}
		cluster.run("initdb", "--no-sync", "--auth=trust", "--username=frost", "--encoding=UTF8", "--locale=C", "data")
		cluster.start()
	})
)

func TestMain(m *testing.M) {
	hubtest.Main(m)
	if cluster != nil {
		cluster.crash()
		must(0, os.RemoveAll(cluster.dir))
	}
}

func (p *postgres) run(program string, args ...string) {
	cmd := exec.Command(filepath.Join(p.programs, program), args...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", program, err, output))
	}
}

func (p *postgres) start() {
	p.run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log", "--options=-c listen_addresses= -c fsync=off -k "+p.dir)
}

func (p *postgres) crash() { p.run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate") }

// newDatabase returns the URL of an empty database.
func newDatabase() string {
	startCluster()
	name := "test_" + store.NewID()
	cluster.run("createdb", "--host="+cluster.dir, "--username=frost", name)
	return "postgres://frost@/" + name + "?host=" + url.QueryEscape(cluster.dir)
}
