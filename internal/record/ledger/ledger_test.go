package ledger

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oasis-rules/oasis/internal/record/signer"
)

func keyOf(seed byte) signer.Key {
	return signer.Key(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32)))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func fill(t *testing.T, l *Ledger, key signer.Key, n int) (last *Record) {
	t.Helper()
	for i := range n {
		var err error
		e := &Event{Kind: KindDecision, Target: fmt.Sprint("한글 ", i), Data: []byte(`{"n":9007199254740992}`)}
		last, err = l.Append(key, e)
		must(t, err)
	}
	return last
}

func violations(t *testing.T, v Verifier, files ...File) (names []string) {
	t.Helper()
	report, err := v.Verify(files)
	must(t, err)
	for _, violation := range report.Violations {
		names = append(names, fmt.Sprint(violation.Name, ":", violation.Line))
	}
	return names
}

func filesOf(t *testing.T, l *Ledger) []File {
	t.Helper()
	files, err := l.Files()
	must(t, err)
	return files
}

func own(t *testing.T, l *Ledger) []string {
	t.Helper()
	return violations(t, Verifier{Whole: true, Heads: []string{l.Head()}}, filesOf(t, l)...)
}

func linesOf(t *testing.T, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return slices.Collect(strings.Lines(string(data)))
}

func asFile(t *testing.T, lines ...string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy.jsonl")
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
	return File{Path: path}
}

func TestEveryChangeIsCaught(t *testing.T) {
	l := Open(t.TempDir())
	fill(t, l, keyOf(1), 4)
	lines, v := linesOf(t, l.path(1)), Verifier{Heads: []string{l.Head()}}
	caught := func(what string, changed ...string) {
		t.Helper()
		if violations(t, v, asFile(t, changed...)) == nil {
			t.Errorf("not caught: %s", what)
		}
	}
	caught("empty file")
	for i, line := range lines {
		with := func(others ...string) []string { return slices.Concat(lines[:i], others, lines[i+1:]) }
		caught("drop", with()...)
		caught("repeat", with(line, line)...)
		caught("tear", with(line[:100])...)
		caught("rounded integer", with(strings.Replace(line, "9007199254740992", "9007199254740993", 1))...)
		caught("repeated key", with(`{"sequence":9,`+line[1:])...)
		if i > 0 {
			caught("reorder", slices.Concat(lines[:i-1], []string{line, lines[i-1]}, lines[i+1:])...)
		}
	}
	// One byte at a time alters every field, and every key too.
	for at := range len(lines[1]) - 1 {
		changed := []byte(lines[1])
		changed[at] ^= 1
		caught(fmt.Sprintf("byte %d", at), lines[0], string(changed), lines[2], lines[3])
	}
}

func TestValidlySignedFaultsAreNamed(t *testing.T) {
	first, line, hash, _ := seal(keyOf(1), Result, []byte("{}"), 0, noHash)
	for want, change := range map[string]func(*Record) signer.Key{
		"duplicate:2":    func(r *Record) signer.Key { r.ID = first.ID; return keyOf(1) },
		"wrong_key:2":    func(r *Record) signer.Key { r.Key = hex.EncodeToString(keyOf(2).Public()); return keyOf(2) },
		"sequence_gap:2": func(r *Record) signer.Key { *r.Sequence = 2; return keyOf(1) },
		"chain_break:2":  func(r *Record) signer.Key { r.Previous = noHash; return keyOf(1) },
		"schema:2":       func(r *Record) signer.Key { r.Timestamp = "2026-01-31T09:00:00Z"; return keyOf(1) },
	} {
		r, _, _, _ := seal(keyOf(1), Result, []byte("{}"), 1, hash)
		signature, _ := change(r).Sign(r.Signed())
		r.Signature = base64.RawURLEncoding.EncodeToString(signature)
		second, _ := json.Marshal(r)
		got := violations(t, Verifier{}, asFile(t, string(line), string(second)))
		if !slices.Equal(got, []string{want}) {
			t.Errorf("violations %v, want %s", got, want)
		}
	}
}

func TestOtherSpellingsVerify(t *testing.T) {
	l := Open(t.TempDir())
	fill(t, l, keyOf(1), 2)
	respell := strings.NewReplacer(`{"agent_id"`, `{"note": 1, "agent_id"`,
		"한", `\ud55c`, "\n", "\r\n", `"oasis":1`, `"oasis": 1.0`)
	lines := linesOf(t, l.path(1))
	respelt := asFile(t, "\uFEFF", respell.Replace(lines[0]), strings.TrimSpace(respell.Replace(lines[1])))
	if got := violations(t, Verifier{}, respelt); got != nil {
		t.Errorf("violations %v", got)
	}
}

func TestNewFilesContinueTheChain(t *testing.T) {
	l := Open(t.TempDir())
	l.MaxFile = 3000
	fill(t, l, keyOf(1), 12)
	fill(t, l, keyOf(2), 1)
	last := l.path(len(filesOf(t, l)))
	torn := strings.Join(linesOf(t, last), "") + `{"agent_id":"oa`
	must(t, os.WriteFile(last, []byte(torn), 0o600))
	if got := own(t, l); !slices.Equal(got, []string{"schema:3"}) {
		t.Errorf("with a torn end: %v", got)
	}
	// The next two writers die too: in a new file's first line, and before it.
	must(t, os.WriteFile(l.path(len(filesOf(t, l))+1), []byte(`{"ag`), 0o600))
	must(t, os.WriteFile(l.path(len(filesOf(t, l))+1), nil, 0o600))
	fill(t, l, keyOf(2), 2)
	if got := own(t, l); got != nil || strings.Join(linesOf(t, last), "") != torn {
		t.Fatalf("after recovery: %v", got)
	}

	files := filesOf(t, l)
	for i := range files {
		rest := slices.Delete(slices.Clone(files), i, i+1)
		if violations(t, Verifier{Whole: true, Heads: []string{l.Head()}}, rest...) == nil {
			t.Errorf("file %d is not missed", i+1)
		}
	}
	newKeyOnly := Verifier{Keys: []string{hex.EncodeToString(keyOf(2).Public())}}
	if got := violations(t, newKeyOnly, files...); !slices.Equal(got, []string{"wrong_key:1"}) {
		t.Errorf("with only the new key: %v", got)
	}
	if old, err := l.Prune(keyOf(2), time.Now().Add(-time.Hour)); !old.IsEmpty() || err != nil {
		t.Errorf("pruned young files: %v %v", old, err)
	}
	old, err := l.Prune(keyOf(2), time.Now().Add(time.Hour))
	if got := own(t, l); err != nil || got != nil || len(old.Old) != len(files) {
		t.Errorf("after pruning %d files: %v %v", len(old.Old), got, err)
	}
}

func TestPruningClosesAFileThatAlsoHasNewRecords(t *testing.T) {
	l := Open(t.TempDir())
	moment := func() time.Time {
		time.Sleep(2 * time.Millisecond) // timestamps have milliseconds
		defer time.Sleep(2 * time.Millisecond)
		return time.Now()
	}
	fill(t, l, keyOf(1), 2)
	early := moment()
	newer := fill(t, l, keyOf(1), 1)
	late := moment()
	pruning, err := l.Prune(keyOf(1), early)
	if _, lost := Find(filesOf(t, l), newer.ID); err != nil || lost != nil || pruning.Mixed == nil {
		t.Fatalf("%+v %v %v", pruning, err, lost)
	}
	newest := fill(t, l, keyOf(1), 1)
	pruning, err = l.Prune(keyOf(1), late)
	if _, lost := Find(filesOf(t, l), newest.ID); err != nil || lost != nil || len(pruning.Old) != 1 {
		t.Fatalf("%+v %v %v", pruning, err, lost)
	}
	if got := own(t, l); got != nil {
		t.Errorf("violations %v", got)
	}
}

func TestRemovedEndStaysOnRecord(t *testing.T) {
	l := Open(t.TempDir())
	fill(t, l, keyOf(1), 3)
	must(t, os.WriteFile(l.path(1), []byte(strings.Join(linesOf(t, l.path(1))[:2], "")), 0o600))
	fill(t, l, keyOf(1), 1)
	if got := own(t, l); !slices.Equal(got, []string{"chain_break:1"}) {
		t.Errorf("violations %v", got)
	}
	if _, err := l.Prune(keyOf(1), time.Now().Add(time.Hour)); err == nil {
		t.Error("pruning destroyed the evidence")
	}
}

func TestForeignFileIsNotVouchedFor(t *testing.T) {
	l, forger := Open(t.TempDir()), Open(t.TempDir())
	mine := fill(t, l, keyOf(1), 1)
	forger.Dir = l.Dir
	forged := fill(t, forger, keyOf(2), 1)
	fill(t, l, keyOf(1), 1)
	if got := own(t, l); !slices.Contains(got, "wrong_key:1") {
		t.Errorf("violations %v", got)
	}
	proof, err := Prove(filesOf(t, l), keyOf(1), forged.ID)
	must(t, err)
	if _, err := proof.Check([]string{mine.Key}); err == nil {
		t.Error("a forged record is proved against the owner's key")
	}
}

func TestProof(t *testing.T) {
	l := Open(t.TempDir())
	record := fill(t, l, keyOf(1), 5)
	other := fill(t, l, keyOf(1), 6)
	for name, change := range map[string]func(*Proof){
		"":       func(*Proof) {},
		"path":   func(p *Proof) { p.Path[0], p.Path[1] = p.Path[1], p.Path[0] },
		"short":  func(p *Proof) { p.Path = p.Path[1:] },
		"record": func(p *Proof) { p.Record, _ = json.Marshal(other) },
		"root":   func(p *Proof) { p.Root = bytes.Replace(p.Root, []byte(`"records":11`), []byte(`"records":12`), 1) },
		"plan":   func(p *Proof) { p.Plan = &p.Inclusion },
	} {
		proof, err := Prove(filesOf(t, l), keyOf(1), record.ShortID())
		must(t, err)
		change(proof)
		if _, err := proof.Check([]string{record.Key}); (err == nil) != (name == "") {
			t.Errorf("changed %q: %v", name, err)
		}
	}
}

// TestMain also serves as a writer process, which prints the id of each record that it has appended.
func TestMain(m *testing.M) {
	home := os.Getenv("LEDGER_TEST_HOME")
	if home == "" {
		os.Exit(m.Run())
	}
	l := Open(home)
	l.MaxFile = 1 << 20
	for {
		record, err := l.Append(keyOf(1), &Event{Kind: KindDecision})
		if err != nil {
			panic(err)
		}
		fmt.Println(record.ID)
	}
}

func TestManyWritersAndKills(t *testing.T) {
	home := t.TempDir()
	var (
		writers      sync.WaitGroup
		mu           sync.Mutex
		acknowledged []string
	)
	// Each of the 16 is killed wherever it is and started again, five times.
	for range 16 {
		writers.Go(func() {
			for range 5 {
				cmd := exec.Command(os.Args[0])
				cmd.Env = []string{"LEDGER_TEST_HOME=" + home}
				out, _ := cmd.StdoutPipe()
				if err := cmd.Start(); err != nil {
					t.Error(err)
					return
				}
				for lines, n := bufio.NewScanner(out), 1; lines.Scan(); n++ {
					mu.Lock()
					acknowledged = append(acknowledged, lines.Text())
					mu.Unlock()
					if n == 125 {
						_ = cmd.Process.Kill()
					}
				}
				_ = cmd.Wait()
			}
		})
	}
	writers.Wait()
	l := Open(home)
	fill(t, l, keyOf(1), 1)
	present := map[string]bool{}
	must(t, Each(filesOf(t, l), func(e Entry) { present[e.ID] = true }))
	lost := slices.DeleteFunc(slices.Clone(acknowledged), func(id string) bool { return present[id] })
	if got := own(t, l); got != nil || len(lost) > 0 || len(acknowledged) < 10_000 {
		t.Errorf("%d acknowledged, %d lost, violations %v", len(acknowledged), len(lost), got)
	}
}

func FuzzParse(f *testing.F) {
	_, line, _, _ := seal(keyOf(1), Result, []byte(`{"a":[1.5,"\n"],"oasis":1}`), 0, noHash)
	f.Add(line)
	f.Add([]byte(`{"oasis_proof":1,"record":` + string(line) + `,"root":` + string(line) + `,"path":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if proof, ok := ParseProof(data); ok {
			if _, err := proof.Check(nil); err == nil {
				t.Error("a proof without a signed root holds")
			}
		}
		r, err := Parse(data)
		if err != nil {
			return
		}
		r.Event()
		signed := r.Signed()
		again, err := Parse(append(signed[:len(signed)-1:len(signed)-1], `,"signature":"x"}`...))
		if err != nil || !bytes.Equal(again.Signed(), signed) {
			t.Errorf("the signed bytes are not canonical: %v", err)
		}
	})
}
