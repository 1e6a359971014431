package supervise

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

func startNicely(cmd *exec.Cmd, nice int) error {
	if nice > 0 {
		cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.BELOW_NORMAL_PRIORITY_CLASS}
	}
	return cmd.Start()
}
