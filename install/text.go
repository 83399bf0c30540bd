package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
	"github.com/oasis-rules/oasis/render"
)

const (
	documentName = "OASIS.md"
	agentsName   = "AGENTS.md"
	// openClawLimit is the length beyond which OpenClaw drops the middle of AGENTS.md.
	openClawLimit = 20_000
)

// texts is the rules as one target gets them.
type texts struct{ block, document string }

func (in *Installer) texts(e *entry, lang i18n.Lang, guarded bool) texts {
	set := in.gate.Rules()
	o := render.Options{Lang: lang, Profile: set.Profiles[in.gate.Profile(e.Agent)], Enforced: guarded, Standalone: !e.hasDocument()}
	return texts{render.Short(set, o), render.Document(set, o)}
}

func sum(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(plain(text)))) }

// wrote reports whether a text is ours and unedited: recorded, or copied by hand from `oasis render`.
func (in *Installer) wrote(e *entry, text string) bool {
	if slices.Contains(e.Written, sum(text)) {
		return true
	}
	return slices.ContainsFunc(i18n.Langs, func(lang i18n.Lang) bool {
		for _, guarded := range []bool{false, true} {
			if own := in.texts(e, lang, guarded); plain(text) == own.block || plain(text) == own.document {
				return true
			}
		}
		return false
	})
}

// instructions returns the file that the host loads.
func (e *entry) instructions() string {
	host := coding.Find(e.Host)
	if host == nil {
		return filepath.Join(e.Dir, agentsName)
	}
	names := host.Instructions
	if _, settings, err := e.settings(); err == nil {
		if own := settings.Text("/context/fileName/0") + settings.Text("/context/fileName"); filepath.IsLocal(own) {
			names = []string{own}
		}
	}
	for _, name := range names {
		if exists(filepath.Join(e.Dir, name)) {
			return filepath.Join(e.Dir, name)
		}
	}
	return filepath.Join(e.Dir, names[len(names)-1])
}

func readMarkdown(path string) (*file, *markdown, error) {
	f, err := read(path)
	if err != nil {
		return nil, nil, err
	}
	m, err := parseMarkdown(f.data)
	if err != nil {
		return nil, nil, i18n.Msg("ruleset.at_key", "key", path, "cause", err)
	}
	return f, m, nil
}

// undelivered says why OpenClaw would not show the file to the model, or nil.
func (e *entry) undelivered(f *file) error {
	isWorkspace := e.Host == openclaw.Host || filepath.Dir(e.Dir) == openclaw.StateDir()
	switch {
	case e.hasDocument() && (f.linked || f.hardLinked()):
		return i18n.Msg("install.linked", "file", filepath.Join(e.Dir, agentsName))
	case isWorkspace && f.info == nil:
		return i18n.Msg("install.unseeded", "dir", e.Dir)
	}
	return nil
}

// addText plans the block and OASIS.md, and notes in e what uninstalling must know.
func (in *Installer) addText(e *entry, guarded bool, r *Result) error {
	path, want := e.instructions(), in.texts(e, e.Lang, guarded)
	f, m, err := readMarkdown(path)
	if err == nil {
		err = e.undelivered(f)
	}
	if err != nil {
		return err
	}
	var changes []Change
	if e.Instructions != "" && e.Instructions != path { // the host now loads another file
		if changes, err = in.removeBlock(e, e.Instructions); err != nil {
			return err
		}
	}
	if e.hasDocument() {
		if changes, err = in.addDocument(e, want.document); err != nil {
			return err
		}
	}
	if !m.holdsOnly(want.block) {
		changes = append(changes, in.savingEdits(e, m, f.become(m.with(want.block)))...)
	}
	if size := render.Units(string(m.with(want.block))); e.hasDocument() && size > openClawLimit {
		r.Notes = append(r.Notes, i18n.Msg("install.too_long", "size", size, "max", openClawLimit))
	}
	if f.info == nil {
		e.create(path)
	}
	for _, text := range []string{want.block, want.document} {
		if !slices.Contains(e.Written, sum(text)) {
			e.Written = append(e.Written[max(0, len(e.Written)-15):], sum(text))
		}
	}
	e.Instructions, r.Changes = path, append(r.Changes, changes...)
	return nil
}

func (e *entry) create(names ...string) {
	for _, name := range names {
		if !slices.Contains(e.Created, name) {
			e.Created = append(e.Created, name)
		}
	}
}

func (in *Installer) savingEdits(e *entry, m *markdown, changes []Change) []Change {
	if slices.ContainsFunc(m.blocks, func(block string) bool { return !in.wrote(e, block) }) {
		return saving(in.gate.Home(), changes)
	}
	return changes
}

func (in *Installer) addDocument(e *entry, text string) ([]Change, error) {
	f, err := read(filepath.Join(e.Dir, documentName))
	switch {
	case err != nil:
		return nil, err
	case f.linked || f.hardLinked():
		return nil, i18n.Msg("install.linked", "file", filepath.Join(e.Dir, documentName))
	case plain(string(f.data)) == text:
		return nil, nil
	}
	if strings.Contains(string(f.data), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(string(f.data), bom) {
		text = bom + text
	}
	changes := f.become([]byte(text))
	if f.info != nil && !in.wrote(e, string(f.data)) {
		if changes = saving(in.gate.Home(), changes); e.Written == nil {
			e.Displaced = changes[0].Backup
		}
	}
	return changes, nil
}

func (in *Installer) removeBlock(e *entry, path string) ([]Change, error) {
	f, m, err := readMarkdown(path)
	switch {
	case err != nil || m.blocks == nil:
		return nil, err
	case m.rest == "" && slices.Contains(e.Created, path):
		return in.savingEdits(e, m, f.remove()), nil
	}
	return in.savingEdits(e, m, f.become(m.without())), nil
}

// removeText plans the way back to the user's own files.
func (in *Installer) removeText(e *entry, r *Result) error {
	path := e.Instructions
	if path == "" {
		path = e.instructions()
	}
	changes, err := in.removeBlock(e, path)
	if r.Changes = append(r.Changes, changes...); err != nil || !e.hasDocument() {
		return err
	}
	f, err := read(filepath.Join(e.Dir, documentName))
	if err != nil || f.info == nil || f.linked {
		return err
	}
	original, lost := os.ReadFile(e.Displaced)
	switch {
	case !in.wrote(e, string(f.data)):
		if e.Written != nil && string(original) != string(f.data) {
			r.Notes = append(r.Notes, i18n.Msg("install.kept", "file", f.path))
		}
	case lost == nil:
		r.Changes = append(r.Changes, f.become(original)...)
	default:
		r.Changes = append(r.Changes, f.remove()...)
	}
	return nil
}
