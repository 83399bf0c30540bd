package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (f *fixture) saved() []Saved {
	f.t.Helper()
	list, err := f.Owner().Saved()
	f.must(err)
	return list
}

func (f *fixture) undo(id, dir string) {
	f.t.Helper()
	plan, err := f.Owner().PlanUndo(id, dir)
	f.must(err)
	_, err = plan.Apply()
	f.must(err)
}

func TestWhichCallsAreSaved(t *testing.T) {
	f := setUp(t, "")
	f.Check(f.call("exec rm old.txt"))
	f.expect(f.call("exec rm old.txt; rm -rf /"), "block rule_blocked")
	f.expect(f.call("exec echo x > new.txt"), "ask execute_tool")
	if _, err := os.Stat(f.home + "/undo"); err == nil {
		t.Error("a check, a blocked call or a harmless one made a store")
	}

	declined := f.expect(f.call("exec rm old.txt"), "ask execute_tool")
	f.answer(declined, Declined)
	write(t, f.workspace+"/old.txt", "the owner's edit")
	if list := f.saved(); declined.Undo == "" || len(list) != 0 {
		t.Errorf("copy %q of a declined call: %v", declined.Undo, list)
	}

	approved := f.expect(f.call("exec rm old.txt"), "ask execute_tool")
	f.answer(approved, Approved)
	f.must(os.Remove(f.workspace + "/old.txt"))
	if list := f.saved(); len(list) != 1 || list[0].ID != approved.Undo {
		t.Errorf("copy %q of an approved call: %v", approved.Undo, list)
	}
}

func TestAFinishedEditThatChangedNothingIsDropped(t *testing.T) {
	f := setUp(t, "profile = 'quiet'")
	for _, text := range []string{"edit old.txt", "exec sleep 60 && rm old.txt &"} {
		f.expect(f.call(text), "allow no_risk")
		f.must(f.Observe(f.call(text), Outcome{Content: "done"}))
		write(t, f.workspace+"/old.txt", "after "+text)
	}
	if list := f.saved(); len(list) != 1 || list[0].Tool != "exec" {
		t.Errorf("only the command, which may still be running, should stay: %v", list)
	}
}

func TestAFailedSaveAsks(t *testing.T) {
	f := setUp(t, "profile = 'quiet'")
	write(t, f.home+"/undo", "no folder")
	d := f.expect(f.call("exec rm old.txt"), "ask risk_found")
	saysWhy := strings.Contains(d.Prompt, "Cannot be undone") && strings.Contains(d.Prompt, f.home+"/undo")
	if d.Score != 0.6 || !saysWhy {
		t.Errorf("the question does not say why:\n%s", d.Prompt)
	}
	job := f.call("exec rm old.txt")
	job.Asker = NobodyAsks
	_, err := f.Owner().Permit(f.expect(job, "block cannot_ask").Permit, Terms{})
	f.must(err)
	f.expect(job, "allow remembered")
}

func TestUndoCanBeTurnedOff(t *testing.T) {
	for config, want := range map[string]string{"undo = true": "ask risk_found", "undo = false": "allow no_risk"} {
		f := setUp(t, "profile = 'quiet'\n"+config)
		write(t, f.workspace+"/api/.env", "KEY=1")
		if d := f.expect(f.call("exec rm -r api old.txt"), want); (d.Undo != "") != (d.Verdict == Ask) {
			t.Errorf("%s: copy %q", config, d.Undo)
		}
	}
}

func TestDiffHidesSecretsAndControlCharacters(t *testing.T) {
	f, password := setUp(t, ""), "plum-"+"orchard-4417"
	write(t, f.workspace+"/.env", "DB_PASSWORD="+password)
	write(t, f.workspace+"/old.txt", "log in with "+password+"\n\x1b[2Jwiped\n")
	f.Decide(f.call("exec rm old.txt"))
	f.must(os.Remove(f.workspace + "/old.txt"))
	plan, err := f.Owner().PlanUndo(LastSaved, "")
	f.must(err)
	var shown strings.Builder
	f.must(plan.Diff(&shown))
	text := shown.String()
	if !strings.Contains(text, "-log in with") || strings.Contains(text, password) || strings.Contains(text, "\x1b") {
		t.Errorf("%q", text)
	}
}

// tree is a random workspace, and the means to destroy parts of it as commands would.
type tree struct {
	*fixture
	*rand.Rand
}

var awkwardNames = []string{
	"a", "b.txt", "c.txt", ".dot", "two words", "-rf", "line\nbreak", "한글.txt",
	"\xff\xfe.txt", "[id]", "st*r", "q'\"$x", `back\slash`,
}

func (r tree) grow(dir string, depth int) {
	for _, i := range r.Perm(len(awkwardNames))[:3+r.IntN(4)] {
		name := filepath.Join(dir, awkwardNames[i])
		if os.WriteFile(name, nil, 0o600) != nil {
			continue // this file system takes only UTF-8
		}
		mode := 0o600 | fs.FileMode(r.IntN(0o200))
		switch kind := r.IntN(10); {
		case kind < 3:
			r.must(errors.Join(os.Remove(name), os.Mkdir(name, 0o700), os.Chmod(name, mode|0o100)))
			if depth > 0 {
				r.grow(name, depth-1)
			}
		case kind == 3:
			r.must(errors.Join(os.Remove(name), os.Symlink(awkwardNames[r.IntN(len(awkwardNames))], name)))
		default:
			lines := []int{0, 1, 1, 50, 50, 50, 900, 17_000}[r.IntN(8)]
			content := strings.Repeat(fmt.Sprint(r.IntN(5), "\x00\r\n"), lines)
			r.must(errors.Join(os.WriteFile(name, []byte(content), 0o600), os.Chmod(name, mode)))
		}
	}
}

// snapshot describes everything under a folder.
func (r tree) snapshot(dir string) map[string]string {
	all := map[string]string{}
	r.must(filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(name)
			content = string(data)
		}
		if name != dir {
			all[name[len(dir)+1:]] = info.Mode().String() + " " + content
		}
		return err
	}))
	return all
}

// pick returns a path whose mode starts with one of the letters, or "".
func (r tree) pick(all map[string]string, kinds string) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		return !strings.Contains(kinds, all[name][:1])
	})
	return append(names, "")[r.IntN(max(len(names), 1))]
}

func quoted(name string) string {
	var text strings.Builder
	for _, b := range []byte("./" + name) {
		fmt.Fprintf(&text, `\x%02x`, b)
	}
	return "$'" + text.String() + "'"
}

// destruction returns a random command, and its effect done in Go.
func (r tree) destruction() (command string, effect func() error) {
	all := r.snapshot(r.workspace)
	file, other, folder, anything := r.pick(all, "-"), r.pick(all, "-L"), r.pick(all, "d"), r.pick(all, "-dL")
	if file == "" || folder == "" || file == other {
		return "true", func() error { return nil }
	}
	at := func(name string) string { return filepath.Join(r.workspace, name) }
	removeEach := func(picked func(name string) bool) func() error {
		return func() (err error) {
			for name := range all {
				if picked(name) {
					err = errors.Join(err, os.RemoveAll(at(name)))
				}
			}
			return err
		}
	}
	switch r.IntN(8) {
	case 0:
		return "rm -rf " + quoted(anything), func() error { return os.RemoveAll(at(anything)) }
	case 1:
		return "rm -rf " + quoted(folder) + "/*", removeEach(func(name string) bool {
			return filepath.Dir(name) == folder && filepath.Base(name)[0] != '.'
		})
	case 2:
		return "find . -type f -name '*.txt' -delete", removeEach(func(name string) bool {
			return all[name][0] == '-' && strings.HasSuffix(name, ".txt")
		})
	case 3:
		return "echo new > " + quoted(file), func() error { return os.WriteFile(at(file), []byte("new\n"), 0o600) }
	case 4:
		return "truncate -s 1 " + quoted(file), func() error { return os.Truncate(at(file), 1) }
	case 5:
		return "ln -sf elsewhere " + quoted(file), func() error {
			return errors.Join(os.Remove(at(file)), os.Symlink("elsewhere", at(file)))
		}
	case 6:
		return "sed -i s/1/2/ " + quoted(other), func() error {
			return errors.Join(os.Remove(at(other)), os.WriteFile(at(other), []byte("2"), 0o600))
		}
	}
	return "mv " + quoted(other) + " " + quoted(file), func() error { return os.Rename(at(other), at(file)) }
}

func TestUndoingRandomCallsGivesTheSameTree(t *testing.T) {
	undone := 0
	for seed := range uint64(20) {
		r := tree{setUp(t, ""), rand.New(rand.NewPCG(seed, 15))}
		r.grow(r.workspace, 2)
		var (
			commands, ids []string
			before        []map[string]string
		)
		for range 4 {
			command, effect := r.destruction()
			was := r.snapshot(r.workspace)
			d := r.Decide(r.call("exec " + command))
			r.must(effect())
			if !maps.Equal(was, r.snapshot(r.workspace)) {
				commands, ids, before = append(commands, command), append(ids, d.Undo), append(before, was)
			}
		}
		for i, id := range slices.Backward(ids) {
			if id == "" {
				t.Fatalf("seed %d: %s was not saved", seed, commands[i])
			}
			r.undo(id, "")
			if undone++; !maps.Equal(before[i], r.snapshot(r.workspace)) {
				t.Fatalf("seed %d: the tree differs after undoing %s", seed, commands[i])
			}
		}
	}
	if undone < 40 {
		t.Errorf("only %d calls destroyed something", undone)
	}
}
