//go:build system

package systemtest

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"frost/photo"
)

// patience only ends a test that hangs.
const patience = 3 * time.Minute

var program = must(filepath.Abs("../../bin/frost"))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// rig is a data folder, its database and their processes.
type rig struct {
	testing.TB
	data, database string
	flags          []string // of serve and worker
	launcher       []string // a command that runs frost for the rig
	api            atomic.Value
	workers        map[int]*process // by pid
}

func newRig(t testing.TB, database string, flags ...string) *rig {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	// At a lower priority, a busy machine would starve the jobs.
	flags = append([]string{"--threads=1", "--nice=0"}, flags...)
	return &rig{TB: t, data: t.TempDir(), database: database, flags: flags, workers: map[int]*process{}}
}

func onBothDatabases(t *testing.T, test func(*rig), flags ...string) {
	t.Run("sqlite", func(t *testing.T) { test(newRig(t, "", flags...)) })
	t.Run("postgres", func(t *testing.T) { test(newRig(t, newDatabase(), flags...)) })
}

func (r *rig) command(args ...string) *exec.Cmd {
	line := slices.Concat(r.launcher, []string{program}, args, []string{"--json", "--device=cpu", "--data=" + r.data, "--database=" + r.database})
	return exec.Command(line[0], line[1:]...)
}

// process is frost serve or frost worker, in a process group with its job.
type process struct {
	pid  int
	wait func() error
}

// start returns once the process has said that it is ready, with what it said.
func (r *rig) start(args ...string) (*process, []byte) {
	cmd := r.command(append(args, r.flags...)...)
	cmd.Stderr, cmd.SysProcAttr = r.Output(), &syscall.SysProcAttr{Setpgid: true}
	output := bufio.NewReader(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	var reaped atomic.Bool
	p := &process{cmd.Process.Pid, sync.OnceValue(func() error { defer reaped.Store(true); return cmd.Wait() })}
	r.Cleanup(func() {
		if !reaped.Load() {
			must(0, syscall.Kill(-p.pid, syscall.SIGKILL))
			_ = p.wait()
		}
	})
	line, err := output.ReadBytes('\n')
	if err != nil {
		r.Fatalf("frost %s did not start: %v", args[0], p.wait())
	}
	return p, line
}

func (r *rig) serve(flags ...string) *process {
	p, line := r.start(append([]string{"serve", "--addr=127.0.0.1:0"}, flags...)...)
	r.api.Store(decode[struct{ URL string }](line).URL + "api/v1")
	return p
}

func (r *rig) addWorker() {
	p, _ := r.start("worker")
	r.workers[p.pid] = p
}

// team starts a server that runs no jobs, and two workers.
func (r *rig) team() *process {
	server := r.serve("--no-worker")
	r.addWorker()
	r.addWorker()
	return server
}

func (r *rig) workerOf(j job) *process {
	return r.workers[must(strconv.Atoi(strings.Split(j.Worker, "/")[1]))]
}

func (p *process) end(signal syscall.Signal) error {
	must(0, syscall.Kill(p.pid, signal))
	return p.wait()
}

// child is the pid of the process's job, or 0.
func (p *process) child() int {
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.pid))) {
		if text, _ := os.ReadFile(list); len(text) > 0 {
			return must(strconv.Atoi(strings.Fields(string(text))[0]))
		}
	}
	return 0
}

func decode[T any](text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return value
}

// picture is noise, tinted by its side.
func picture(side, number, size int) []byte {
	img, random := image.NewNRGBA(image.Rect(0, 0, size, size)), rand.New(rand.NewPCG(uint64(side), uint64(number)))
	for i := range img.Pix {
		img.Pix[i] = []byte{byte(random.IntN(128) + 100*side), byte(random.IntN(256)), byte(random.IntN(128)), 255}[i%4]
	}
	var file bytes.Buffer
	must(0, photo.Encode(&file, img, photo.Encoding{Format: photo.PNG}))
	return file.Bytes()
}

// writePictures returns a folder that holds the folders day and night.
func writePictures(t testing.TB) string {
	dir := t.TempDir()
	for side, name := range []string{"day", "night"} {
		must(0, os.Mkdir(filepath.Join(dir, name), 0o777))
		for number := range 8 {
			must(0, os.WriteFile(filepath.Join(dir, name, fmt.Sprint(number, ".png")), picture(side, number, 40), 0o666))
		}
	}
	return dir
}

func zipOfPictures(t testing.TB) []byte {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	must(0, writer.AddFS(os.DirFS(writePictures(t))))
	must(0, writer.Close())
	return packed.Bytes()
}

// addDataset runs frost data add.
func (r *rig) addDataset() (id string) {
	cmd := r.command("data", "add", "--name=streets", writePictures(r))
	cmd.Stderr = r.Output()
	return decode[struct{ ID string }](must(cmd.Output())).ID
}
