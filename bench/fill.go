package main

import (
	"crypto/ed25519"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

// fill gives a home 1,000 remembered approvals and a ledger of so many real decisions.
func fill(home string, records int) error {
	g, err := gate.Open(gate.Options{Home: home})
	if err != nil {
		return err
	}
	call := func(command string) gate.Call {
		return gate.Call{
			Tool:         "Bash",
			Params:       map[string]any{"command": command},
			Host:         "claude",
			Agent:        "claude",
			Conversation: "0f8c2d1e-5b7a-4c39-9e61-2a4d8b7c3f50",
		}
	}
	for i := range 1000 {
		if _, err := g.Owner().Approve(call(fmt.Sprint("sudo systemctl restart app", i)), gate.Terms{}); err != nil {
			return err
		}
	}
	id, book := g.Decide(call(commands[1][1])).Record, ledger.Open(home)
	files, err := book.Files()
	if err != nil {
		return err
	}
	sample, err := ledger.Find(files, id)
	if err != nil {
		return err
	}
	key, err := signer.Open(home, "", false)
	events := slices.Repeat([]*ledger.Event{sample.Event()}, 1000)
	for ; records > len(events) && err == nil; records -= len(events) {
		_, err = book.Append(key, events...)
	}
	return err
}

// bareRate returns how many signatures all cores verify in a second.
func bareRate() float64 {
	public, private, _ := ed25519.GenerateKey(nil)
	message := make([]byte, 800)
	signature := ed25519.Sign(private, message)
	var (
		workers sync.WaitGroup
		count   atomic.Int64
	)
	start := time.Now()
	for range runtime.NumCPU() {
		workers.Go(func() {
			for time.Since(start) < 5*time.Second && ed25519.Verify(public, message, signature) {
				count.Add(1)
			}
		})
	}
	workers.Wait()
	return float64(count.Load()) / time.Since(start).Seconds()
}
