//go:build unix

package launch

import "syscall"

const systemPath = ":/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin"

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
