package launch

import (
	"syscall"

	"golang.org/x/sys/windows"
)

const systemPath = ""

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
