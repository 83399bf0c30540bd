package trace

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// written is what the call has put in a file.
type written struct {
	effect.Value
	appended bool // whatever is on disk comes first
}

// Read records a read and returns the content as far as it is known.
func (t *Trace) Read(at Site, name effect.Value, tags ...string) effect.Value {
	target, kind := t.place(at, name, true)
	if address, ok := socket(target); ok {
		return t.Connect(at, effect.Fetch, name.WithText(address), effect.Socket)
	}
	file, known := t.files[target]
	from := append(slices.Clip(file.From), t.folders[target]...)
	if kind.Has(effect.Wildcard) && t.Spend(at, 16*len(t.files)) {
		for other, content := range t.files {
			if ok, _ := path.Match(target, other); ok {
				from = append(from, content.From...)
			}
		}
	}
	read := []int{t.Add(at, effect.Read, target, from, kind.With(tags...)...)}
	if len(t.folders[target]) > 1 {
		t.folders[target] = read
	}
	switch {
	case target == "/dev/null":
		return effect.Value{}
	case !known:
		return effect.Value{Text: effect.Hole, From: read, File: target}
	case file.appended:
		before, _ := t.Load(at, target)
		file.Text = before + file.Text
	}
	if !t.Spend(at, len(file.Text)) {
		return effect.Unknown(read...)
	}
	return effect.Value{Text: file.Text, From: read, File: file.File, Glob: file.Glob}
}

// Write records a write and remembers the content for later reads.
func (t *Trace) Write(at Site, name, content effect.Value, tags ...string) {
	target, kind := t.place(at, name, true)
	if address, ok := socket(target); ok {
		verb := effect.Send
		if content.Empty() {
			verb = effect.Fetch
		}
		t.Connect(at, verb, effect.Value{Text: address, From: content.From}, effect.Socket)
		return
	}
	if sink, ok := t.sinks[target]; ok {
		if !content.Empty() && t.Enter(at) {
			sink(content)
			t.Leave()
		}
		return
	}
	kind = kind.With(tags...)
	if info := t.lstat(target); info != nil && !info.IsDir() && !at.Tags.Has(effect.Remote) {
		kind = kind.With(effect.Exists)
		t.UsedDisk = t.UsedDisk || kind.Has(effect.Outside)
	}
	if kind.Has(effect.HostConfig) {
		// Rules may ask what is written here.
		content.From = append(slices.Clip(content.From), t.Add(at, effect.Text, content.Text, nil))
	}
	old, known := t.files[target]
	write := t.Add(at, effect.Write, target, append(slices.Clip(content.From), old.From...), kind...)
	if kind.Has(effect.FIFO) {
		t.Note("fifo "+target, effect.Value{})
	} else if len(content.From) > 0 && t.isFIFO(target) {
		t.loopBack(at, target, write)
	}
	if kind.Has(effect.Permissions) || kind.Has(effect.NamesOnly) || target == "/dev/null" {
		return
	}
	file := written{content, false}
	if appends := kind.Has(effect.Append) || at.Tags.Has(effect.Append); appends || t.Uncertain > 0 && known {
		file.appended = old.appended || !known
		if known {
			file.Text, file.File = effect.Hole, ""
			if t.Spend(at, len(old.Text)/8) {
				file.Text = old.Text + content.Text
			}
		}
	}
	file.From = []int{write}
	put(&t.files, target, file)
	if dir := path.Dir(target); path.Base(dir) == "bin" {
		t.Note("bin "+path.Base(target), effect.Literal(target))
	}
	for dir, n := path.Dir(target), 0; len(dir) > 1 && n < 8; dir, n = path.Dir(dir), n+1 {
		put(&t.folders, dir, append(t.folders[dir], write))
	}
}

func (t *Trace) isFIFO(name string) bool {
	_, made := t.Noted("fifo " + name)
	info := t.lstat(name)
	return made || info != nil && info.Mode()&fs.ModeNamedPipe != 0
}

// loopBack lets a write to a named pipe reach the code that was read from the
// pipe earlier in the call, as it does when both ends run at once.
func (t *Trace) loopBack(at Site, pipe string, write int) {
	if !t.Spend(at, write) {
		return
	}
	fed := make([]bool, write)
	for i, e := range t.Effects[:write] {
		fed[i] = e.Verb == effect.Read && e.Target == pipe || slices.ContainsFunc(e.From, func(from int) bool { return fed[from] })
		if fed[i] && e.Executes() {
			t.Add(at, effect.Eval, pipe, []int{write})
			return
		}
	}
}

// Delete records a deletion. A link is removed, not what it points to.
func (t *Trace) Delete(at Site, name effect.Value, tags ...string) {
	target, kind := t.place(at, name, false)
	t.Add(at, effect.Delete, target, name.From, kind.With(tags...)...)
}

// Link makes name lead to target for the rest of the call.
func (t *Trace) Link(at Site, name, target string) {
	if target != "" {
		put(&t.links, t.resolve(at, name, false), target)
	}
}

// Provide makes a path such as /dev/fd/63 hold content, without any effect.
func (t *Trace) Provide(name string, content effect.Value) {
	delete(t.links, name)
	put(&t.files, name, written{content, false})
}

// Consume hands whatever is written to name to sink.
func (t *Trace) Consume(name string, sink func(effect.Value)) { put(&t.sinks, name, sink) }

// MakeFolder notes that the call creates a folder.
func (t *Trace) MakeFolder(at Site, name string) {
	name = t.resolve(at, name, true)
	put(&t.folders, name, t.folders[name])
}

// Unpack notes that a folder gains files, of unknown names, out of source.
func (t *Trace) Unpack(at Site, folder string, source effect.Value) {
	folder = t.resolve(at, folder, true)
	put(&t.origins, folder, t.Gather(at, slices.Concat(t.origins[folder], source.From)))
}

// UnpackedFrom returns the origins of a file that is not on disk yet and lies
// where the call has unpacked something.
func (t *Trace) UnpackedFrom(name string) (from []int) {
	if len(t.origins) == 0 || len(name) > maxPath || t.lstat(name) != nil {
		return nil
	}
	for dir := path.Dir(name); len(dir) > 1; dir = path.Dir(dir) {
		from = append(from, t.origins[dir]...)
	}
	return from
}

// Holds reports whether a file is on disk or written by the call.
func (t *Trace) Holds(at Site, name string) bool { return t.holds(at, t.resolve(at, name, true)) }

func (t *Trace) holds(at Site, file string) bool {
	if _, written := t.files[file]; written {
		return true
	}
	onDisk := !at.Tags.Has(effect.Remote) && t.lstat(file) != nil
	t.UsedDisk = t.UsedDisk || onDisk
	return onDisk
}

// Nearest returns the working folder, or the first above it, that holds name.
func (t *Trace) Nearest(at Site, name string) (dir string, found bool) {
	dir = t.resolve(at, ".", true)
	if len(dir) > maxPath || !t.Spend(at, 64*strings.Count(dir, "/")) {
		return "", false
	}
	for ; ; dir = path.Dir(dir) {
		if t.holds(at, path.Join(dir, name)) {
			return dir, true
		}
		if dir == path.Dir(dir) {
			return "", false
		}
	}
}

// Load returns the start of a file on disk and whether that is all of it.
// Installed software and start-up files read as empty: changing them is
// scored, so running them need not be.
func (t *Trace) Load(at Site, name string) (text string, whole bool) {
	info := t.lstat(name)
	if info == nil || !info.Mode().IsRegular() || at.Tags.Has(effect.Remote) {
		return "", true
	}
	if tags := t.locate(name, t.kind(name)); !tags.Has(effect.Workspace) && (tags.Has(effect.System) || tags.Has(effect.Persistence)) {
		return "", true
	}
	file, err := t.Env.Files.Open(name[1:])
	if err != nil {
		return "", false
	}
	defer file.Close()
	size := min(int(info.Size()), MaxCommand)
	if !t.Spend(at, 256+size/8) {
		return "", false
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxCommand))
	t.UsedDisk = true
	return string(data), err == nil && info.Size() <= MaxCommand
}

// Matches returns the files on disk that a value stands for.
func (t *Trace) Matches(at Site, name string) []string {
	if found := t.matchesOnDisk(at, name); len(found) > 0 {
		return found
	}
	return []string{name}
}

// socket recognises the shell's /dev/tcp/HOST/PORT.
func socket(name string) (address string, ok bool) {
	if strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/") {
		address, _, _ = strings.Cut(name[len("/dev/tcp/"):], "/")
		return address, true
	}
	return "", false
}
