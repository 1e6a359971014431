//go:build unix && !linux

package supervise

import (
	"os/exec"
	"syscall"
)

func startNicely(cmd *exec.Cmd, nice int) error {
	own, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0)
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, cmd.Process.Pid, own+nice) // it may be gone already
	return nil
}
