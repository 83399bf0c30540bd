package undo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
)

// fixture is a store and a folder to work in.
type fixture struct {
	*Store
	t    *testing.T
	work string
}

func setUp(t *testing.T) *fixture {
	t.Helper()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	return setUpIn(t, root)
}

func setUpIn(t *testing.T, root string) *fixture { return &fixture{Open(root), t, root + "/work/"} }

func (f *fixture) must(errs ...error) {
	f.t.Helper()
	if err := errors.Join(errs...); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(name, content string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.work+name), 0o700), os.WriteFile(f.work+name, []byte(content), 0o600))
}

func (f *fixture) expect(name, want string) {
	f.t.Helper()
	if got, err := os.ReadFile(f.work + name); string(got) != want {
		f.t.Errorf("%s holds %.40q (%v), want %.40q", name, got, err, want)
	}
}

func (f *fixture) trySave(names ...string) (string, error) {
	var items []Item
	for _, name := range names {
		items = append(items, Item{Path: f.work + name})
	}
	return f.Save(context.Background(), Call{}, items)
}

func (f *fixture) save(names ...string) string {
	f.t.Helper()
	id, err := f.trySave(names...)
	f.must(err)
	return id
}

func (f *fixture) tryRestore(id string) (string, error) {
	change, err := f.Change(id)
	if err != nil {
		return "", err
	}
	steps, err := change.Plan("")
	if err != nil {
		return "", err
	}
	return f.Restore(change.Copy, steps, func(name string) bool { return filepath.Base(name) == ".env" })
}

func (f *fixture) restore(id string) string {
	f.t.Helper()
	replaced, err := f.tryRestore(id)
	f.must(err)
	return replaced
}

func (f *fixture) expectListed(ids ...string) {
	f.t.Helper()
	changes, err := f.Changes()
	f.must(err)
	var got []string
	for _, c := range changes {
		got = append(got, c.ID)
	}
	if fmt.Sprint(got) != fmt.Sprint(ids) {
		f.t.Errorf("listed %v, want %v", got, ids)
	}
}

func (f *fixture) expectObjects(want int) {
	f.t.Helper()
	if objects, _ := os.ReadDir(f.objects()); len(objects) != want {
		f.t.Errorf("%d objects, want %d", len(objects), want)
	}
}

func (f *fixture) expectFault(err error, key string) {
	f.t.Helper()
	if message, ok := errors.AsType[*i18n.Message](err); !ok || message.Key != key {
		f.t.Errorf("got %v, want %s", err, key)
	}
}

func (f *fixture) wait(d time.Duration) {
	then := f.now().Add(d)
	f.now = func() time.Time { then = then.Add(time.Millisecond); return then }
}

func TestContentIsStoredOncePrivatelyAndApart(t *testing.T) {
	f, large := setUp(t), strings.Repeat("large", smallFile)
	for name, content := range map[string]string{"a": "same", "b": "same", "c": large, "d": large} {
		f.write(name, content)
		f.must(os.Chmod(f.work+name, 0o755))
	}
	f.save("a", "c")
	id := f.save("a", "b", "c", "d")
	f.expectObjects(2)
	f.must(filepath.Walk(f.dir, func(name string, info fs.FileInfo, err error) error {
		stat, _ := info.Sys().(*syscall.Stat_t)
		isOwn := info.Mode() == 0o600 && stat.Nlink == 1
		if !isOwn && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %v and %d links", name, info.Mode(), stat.Nlink)
		}
		return err
	}))
	f.write("c", "edited in place")
	f.restore(id)
	f.expect("c", large)
	f.must(f.Forget(id))
	f.expectObjects(3)
}

func TestOnlyCallsThatChangedSomethingAreListed(t *testing.T) {
	f := setUp(t)
	f.write("a", "1")
	declined := f.save("a")
	f.expectListed()
	ran := f.save("a")
	f.write("a", "2")
	f.expectListed(ran)
	f.must(f.DropUnused(ran), f.DropUnused("../usage"))
	replaced := f.restore(ran)
	f.expectListed(replaced)
	f.must(f.DropUnused(declined))
	_, err := f.Change(declined)
	f.expectFault(err, "undo.unknown")
	f.restore(replaced)
	f.expect("a", "2")
}

func TestFilesThatTheCallSparedKeepLaterEdits(t *testing.T) {
	f := setUp(t)
	for _, name := range []string{"gone", "kept", "unedited"} {
		f.write(name, "old")
	}
	id, err := f.Save(t.Context(), Call{}, []Item{
		{f.work + "gone", true, true}, {f.work + "kept", true, true}, {f.work + "unedited", false, true},
	})
	f.must(err, os.Remove(f.work+"gone"))
	f.save("unedited")
	f.write("unedited", "by a later call")
	f.write("kept", "by hand")
	f.restore(id)
	f.expect("gone", "old")
	f.expect("kept", "by hand")
	f.expect("unedited", "by a later call")
}

func TestRestoringNeverWritesThroughALink(t *testing.T) {
	f := setUp(t)
	f.write("dir/a", "mine")
	f.write("other/a", "theirs")
	file, folder := f.save("dir/a"), f.save("dir", "dir/a")

	f.must(os.Remove(f.work+"dir/a"), os.Symlink("../other/a", f.work+"dir/a"))
	f.restore(file)
	f.expect("dir/a", "mine")

	f.must(os.Remove(f.work + "dir/a"))
	change, err := f.Change(file)
	f.must(err)
	planned, err := change.Plan("")
	f.must(err, os.Remove(f.work+"dir"), os.Symlink("other", f.work+"dir"))
	if _, err := f.Restore(change.Copy, planned, func(string) bool { return false }); err == nil {
		t.Error("a link that appeared after planning was followed")
	}
	_, err = f.tryRestore(file)
	f.expectFault(err, "undo.in_the_way")

	link := f.restore(folder)
	f.expect("dir/a", "mine")
	f.restore(link)
	f.expect("dir/a", "theirs")
	f.expect("other/a", "theirs")
}

func TestAFolderInTheWayIsSavedUnlessItHoldsASecret(t *testing.T) {
	f := setUp(t)
	f.write("a", "file")
	id := f.save("a")
	f.must(os.Remove(f.work + "a"))
	f.write("a/deep/new", "new")
	f.write("a/.env", "KEY=1")
	_, err := f.tryRestore(id)
	f.expectFault(err, "undo.secret_in_the_way")
	f.must(os.Remove(f.work + "a/.env"))
	replaced := f.restore(id)
	f.expect("a", "file")
	f.restore(replaced)
	f.expect("a/deep/new", "new")
}

func TestADamagedCopyChangesNothing(t *testing.T) {
	f := setUp(t)
	f.write("a", "1")
	f.write("b", "2")
	id := f.save("a", "b")
	sum, err := sumOf(f.work + "b")
	f.must(err, os.WriteFile(f.object(sum), []byte("x"), 0o600), os.WriteFile(f.copyFile("00"), nil, 0o600))
	f.write("a", "new")
	f.write("b", "new")
	_, err = f.tryRestore(id)
	f.expectFault(err, "undo.damaged")
	f.expect("a", "new")

	f.write("c", "2")
	f.save("c") // the same content mends the object
	f.restore(id)
	f.expect("b", "2")
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	f := setUp(t)
	f.write("a", "1")
	id := f.save("a")
	f.must(os.WriteFile(f.copyFile("00"), []byte(`{"version":99}`), 0o600))
	if _, tooNew := errors.AsType[store.TooNewError](f.Forget(id)); !tooNew {
		t.Error("the version was not reported")
	}
	f.expectObjects(1)
}

func TestCopiesExpire(t *testing.T) {
	f := setUp(t)
	f.write("a", "1")
	old := f.save("a")
	f.wait(6 * 24 * time.Hour)
	f.write("a", "2")
	recent := f.save("a")
	f.write("a", "3")
	f.expectListed(recent, old)
	f.wait(25 * time.Hour)
	f.expectListed(recent)
	f.must(f.Expire(t.Context()))
	f.expectObjects(1)
}

func TestAFloodCannotPushOutTheLastDay(t *testing.T) {
	f := setUp(t)
	f.maxSize = 16 << 20
	lose := func(name string, size int) (string, error) {
		f.write(name, strings.Repeat(name, size))
		id, err := f.trySave(name)
		f.must(os.Remove(f.work + name))
		return id, err
	}
	first, _ := lose("a", 7<<20)
	second, _ := lose("b", 7<<20)
	_, err := lose("c", 3<<19)
	f.expectFault(err, "undo.full")
	f.expectObjects(2)
	edit, err := lose("d", 100)
	f.must(err)
	f.expectListed(edit, second, first)

	f.wait(25 * time.Hour)
	third, err := lose("e", 7<<20)
	f.must(err)
	f.expectListed(third, edit, second)
}

func TestSavingStopsAtItsDeadline(t *testing.T) {
	f := setUp(t)
	f.write("a", "1")
	f.must(f.locked(t.Context(), func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := f.Save(ctx, Call{}, []Item{{Path: f.work + "a"}})
		f.expectFault(err, "undo.too_slow")
		return nil
	}))
}

func TestSavesAtOnce(t *testing.T) {
	f, ids := setUp(t), make([]string, 8)
	var saves sync.WaitGroup
	for i := range ids {
		f.write(fmt.Sprint(i), fmt.Sprint(i%2))
		saves.Go(func() { ids[i], _ = f.trySave(fmt.Sprint(i)) })
	}
	saves.Wait()
	f.must(os.RemoveAll(f.work))
	for i, id := range ids {
		f.restore(id)
		f.expect(fmt.Sprint(i), fmt.Sprint(i%2))
	}
}

func churned(round, i int) string { return strings.Repeat(fmt.Sprint(round, " ", i, "\n"), 1+i*i*i) }

// churn saves, overwrites and restores until it is killed. Each line that it prints starts one of the two.
func (f *fixture) churn(names []string) {
	for round := rand.Int(); ; round++ {
		fmt.Println("save")
		id := f.save(names...)
		for i, name := range names {
			f.write(name+".new", churned(round, i))
			f.must(os.Rename(f.work+name+".new", f.work+name))
		}
		fmt.Println("restore")
		f.restore(id)
	}
}

func TestAKilledProcessLeavesEveryCopyWhole(t *testing.T) {
	var names []string
	for i := range 16 {
		names = append(names, fmt.Sprint("f", i))
	}
	if root := os.Getenv("UNDO_TEST_CHURN"); root != "" {
		setUpIn(t, root).churn(names)
	}
	f, random := setUp(t), rand.New(rand.NewPCG(1, 2))
	for i, name := range names {
		f.write(name, churned(0, i))
	}
	first := f.save(names...)
	for round := range 12 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "UNDO_TEST_CHURN="+filepath.Dir(f.dir))
		out, err := child.StdoutPipe()
		f.must(err, child.Start())
		lines := bufio.NewScanner(out)
		for range 1 + round%4 {
			if lines.Scan(); lines.Text() != "save" && lines.Text() != "restore" {
				t.Errorf("the child says %q", lines.Text())
			}
		}
		time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
		f.must(child.Process.Kill())
		_ = child.Wait() // it was killed
		f.expectWhole(names)
	}
	f.restore(first)
	for i, name := range names {
		f.expect(name, churned(0, i))
	}
}

// expectWhole checks that each copy has all its content, and that no file is half written.
func (f *fixture) expectWhole(names []string) {
	f.t.Helper()
	all, err := f.read()
	f.must(err)
	if files, _ := filepath.Glob(f.copyFile("*")); len(files) != len(all) {
		f.t.Errorf("%d of %d copies can be read", len(all), len(files))
	}
	for _, c := range all {
		for i := range c.Entries {
			f.must(f.WriteContent(io.Discard, &c.Entries[i]))
		}
	}
	for i, name := range names {
		var round int
		data, _ := os.ReadFile(f.work + name)
		_, err := fmt.Sscan(string(data), &round)
		f.must(err)
		f.expect(name, churned(round, i))
	}
}
