// Command peak runs a program and prints its peak memory in bytes. A child's
// peak starts from its parent's, so the parent has to be as small as this.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

func main() {
	attributes := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 2, 2}}
	pid, err := syscall.ForkExec(os.Args[1], os.Args[1:], attributes)
	var usage syscall.Rusage
	if err == nil {
		_, err = syscall.Wait4(pid, nil, 0, &usage)
	}
	if runtime.GOOS != "darwin" {
		usage.Maxrss *= 1024
	}
	if err == nil {
		_, err = os.Stdout.WriteString(strconv.FormatInt(usage.Maxrss, 10))
	}
	if err != nil {
		panic(err)
	}
}
