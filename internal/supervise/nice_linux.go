package supervise

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// startNicely forks from a thread that has lowered its own priority, since on
// Linux each thread has one, and the child starts its threads at once.
func startNicely(cmd *exec.Cmd, nice int) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
		// The system call returns 20 less the nice value.
		inverse, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
		if err == nil {
			err = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 20-inverse+nice)
		}
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	if err := <-started; err != nil {
		return err
	}
	// When memory runs out, the job should go before the server. Not every container allows this.
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", cmd.Process.Pid), []byte("500"), 0)
	return nil
}
