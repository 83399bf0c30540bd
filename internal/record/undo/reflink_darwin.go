package undo

import (
	"os"

	"golang.org/x/sys/unix"
)

// reflink makes a private file that shares from's blocks until one of the two is changed.
func reflink(from *os.File, name string) error {
	if err := unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, name, unix.CLONE_NOOWNERCOPY); err != nil {
		return err
	}
	return os.Chmod(name, 0o600)
}
