package undo

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reflink makes a private file that shares from's blocks until one of the two is changed.
func reflink(from *os.File, name string) error {
	to, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(unix.IoctlFileClone(int(to.Fd()), int(from.Fd())), to.Close())
}
