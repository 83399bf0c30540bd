package trace

import (
	"path"
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// This file holds what effects leave out, and what finding the files that a call would lose still needs.

// noteLink keeps the link that a write effect was given, if it was given one.
func (t *Trace) noteLink(at Site, name string, write int) {
	if link := t.resolve(at, name, false); link != t.Effects[write].Target {
		t.Note("link "+strconv.Itoa(write), effect.Literal(link))
	}
}

// LinkOf returns the symbolic link through which a write effect reaches its target, or "".
func (t *Trace) LinkOf(write int) string { return t.notes["link "+strconv.Itoa(write)].Text }

// NotePatch keeps a patch that the latest run effect applies.
func (t *Trace) NotePatch(patch string) {
	run := len(t.Effects) - 1
	for run > 0 && t.Effects[run].Verb != effect.Run {
		run--
	}
	if t.PatchOf(run) == "" {
		t.Note("patch "+strconv.Itoa(run), effect.Literal(patch))
	}
}

// PatchOf returns the patch that a run effect applies, as far as the call spells it out.
func (t *Trace) PatchOf(run int) string { return t.notes["patch "+strconv.Itoa(run)].Text }

// TagsOf returns what a resolved path is and where it lies.
func (t *Trace) TagsOf(name string) effect.Tags {
	tags := t.kind(name)
	original := strings.TrimSuffix(strings.TrimSuffix(name, "~"), path.Ext(name))
	if tags.Has(derived) && t.kind(original).Has(effect.Secret) {
		tags = tags.With(effect.Secret)
	}
	return t.locate(name, tags)
}

// Real returns the call's world with its symbolic links resolved.
func (t *Trace) Real() *Env { return t.realEnv() }

// Content returns what the call leaves in a file. It reports false if the call at most adds to it.
func (t *Trace) Content(name string) (effect.Value, bool) {
	file, written := t.files[name]
	return file.Value, written && !file.appended
}
