// Package mcp guards an MCP server on standard input and output. It judges each
// call of a tool and each read, scans all that the server says, and passes on
// byte for byte what it neither refuses nor masks.
package mcp

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

const (
	// maxResult bounds one line from the server.
	maxResult = 256 << 20
	// drainTime is how long answers are awaited once the client's input has closed.
	drainTime = 2 * time.Minute
	// graceTime is what the server gets after its input closes, and again after SIGTERM.
	graceTime = 2 * time.Second
)

// Options says which server to run, and for whom.
type Options struct {
	Command []string
	Name    string // tools are judged as mcp__NAME__TOOL
	Agent   string
	Dir     string
	In      io.Reader
	Out     io.Writer
	Log     io.Writer
}

// ExitError is the status of a server that failed by itself.
type ExitError int

func (e ExitError) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// sink keeps concurrent messages whole. A side that has ended is noticed by its reader.
type sink struct {
	sync.Mutex
	w io.Writer
}

func (s *sink) send(line []byte) {
	s.Lock()
	defer s.Unlock()
	_, _ = s.w.Write(line)
}

type proxy struct {
	current        atomic.Pointer[gate.Gate]
	base           gate.Call
	prefix         string
	client, server *sink
	log            io.Writer

	answered chan struct{}

	mu          sync.Mutex
	elicits     bool                 // the client said so in initialize
	calls       int                  // judged so far
	annotations map[string][]string  // by tool
	inFlight    map[string]*request  // by id
	tasks       map[string]*request  // calls that go on as tasks, by task id
	questions   map[string]*question // by our request's id, or by our requestState
	resuming    map[string]time.Time // approved calls whose server asked for more input
	yielded     map[string]bool      // the server's ids and states that look like ours
	broken      error                // marks could not be set, so no further call is safe
}

func newProxy(g *gate.Gate, o Options, server io.Writer) *proxy {
	p := &proxy{
		base:   gate.Call{Host: "mcp", Agent: o.Agent, Dir: o.Dir, Conversation: rand.Text()},
		prefix: "mcp__" + o.Name + "__",
		client: &sink{w: o.Out}, server: &sink{w: server}, log: o.Log,

		answered:    make(chan struct{}, 1),
		annotations: map[string][]string{},
		inFlight:    map[string]*request{},
		tasks:       map[string]*request{},
		questions:   map[string]*question{},
		resuming:    map[string]time.Time{},
		yielded:     map[string]bool{},
	}
	p.current.Store(g)
	return p
}

func (p *proxy) gate() *gate.Gate { return p.current.Load() }

// fault returns the refusal for what could not be judged.
func (p *proxy) fault(cause error) string { return gate.Fault(p.gate().Lang(), cause).Refusal }

// reload takes up changes to the rules and the config, as a hook would.
func (p *proxy) reload() error {
	g, err := p.gate().Reopen()
	if err == nil {
		p.current.Store(g)
	}
	return err
}

// Run serves until either side or ctx ends. No process of the server's outlives it.
func Run(ctx context.Context, g *gate.Gate, o Options) error {
	cmd := exec.Command(o.Command[0], o.Command[1:]...)
	cmd.SysProcAttr, cmd.Stderr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, o.Log, graceTime
	// Wait would close a StdoutPipe before its last answers have been read.
	output, serverEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	cmd.Stdout = serverEnd
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err = errors.Join(err, serverEnd.Close()); err != nil {
		return i18n.Msg("mcp.cannot_start", "command", o.Command[0], "cause", err)
	}
	p := newProxy(g, o, input)
	clientDone := background(func() { readLines(o.In, wire.MaxMessage, p.fromClient) })
	serverDone := background(func() { readLines(output, maxResult, p.fromServer) })
	exited := background(func() { _ = cmd.Wait() }) // its status is read below

	select {
	case <-clientDone:
		p.drain(ctx, serverDone, exited)
	case <-serverDone:
	case <-exited:
	case <-ctx.Done():
	}
	_ = input.Close()
	if !within(graceTime, exited) {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		within(graceTime, exited)
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // also what the server left behind
	<-exited
	// A process that left the group could hold the pipe open for ever.
	_ = output.SetReadDeadline(time.Now().Add(graceTime))
	select {
	case <-serverDone:
		p.abandon()
	case <-ctx.Done():
	}
	if status := cmd.ProcessState.ExitCode(); status > 0 {
		return ExitError(status)
	}
	return nil
}

func background(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func within(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func readLines(r io.Reader, limit int, handle func(line []byte, fault error)) {
	for reader := bufio.NewReaderSize(r, 1<<16); ; {
		line, err := wire.ReadLine(reader, limit)
		if err != nil && !errors.Is(err, wire.ErrTooLarge) {
			return
		}
		handle(line, err)
	}
}

// drain refuses the calls whose question can no longer be answered, and waits for those in flight.
func (p *proxy) drain(ctx context.Context, serverDone, exited <-chan struct{}) {
	p.dropQuestions()
	for deadline := time.After(drainTime); p.busy(); {
		select {
		case <-p.answered:
			continue
		case <-serverDone:
		case <-exited:
		case <-deadline:
		case <-ctx.Done():
		}
		return
	}
}

func (p *proxy) busy() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.inFlight) > 0
}

// abandon answers what the server never will, so that the client does not wait.
func (p *proxy) abandon() {
	p.dropQuestions()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.inFlight {
		p.client.send(failure(r.id, codeInternal, p.gate().Lang().T("mcp.server_ended")))
	}
}

// note keeps a failure to record or to mark, which ends the judging of calls.
func (p *proxy) note(err error) {
	if err != nil {
		p.complain(err)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.broken = cmp.Or(p.broken, err)
	}
}
