//go:build !linux && !darwin

package undo

import (
	"errors"
	"os"
)

func reflink(*os.File, string) error { return errors.ErrUnsupported }
