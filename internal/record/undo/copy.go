// Package undo keeps copies of the files that a call is about to delete or
// overwrite, and brings them back.
//
// The store's folder holds objects/, with each content once under its SHA-256,
// and copies/, with a versioned JSON file for each call. A copy's file appears
// at once, and only when its objects are whole. An object is never written
// into again, so a process that is killed damages nothing.
package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"
)

// Copy is what was saved before one call.
type Copy struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Call
	// Entries is sorted by path, so a folder comes before what it holds.
	Entries []Entry `json:"entries"`
}

// Call says what a copy was made for.
type Call struct {
	Host      string `json:"host,omitempty"`
	Agent     string `json:"agent,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Subject   string `json:"subject,omitempty"` // with no secret and no content
	Workspace Name   `json:"workspace,omitempty"`
	// Undid is set instead if a restore replaced the files: it is the id of the copy that came back.
	Undid string `json:"undid,omitempty"`
}

// Entry is a file, folder or symbolic link as it was.
type Entry struct {
	// Path is absolute, and no folder on the way to it was a link.
	Path Name `json:"path"`
	State
	ModTime int64 `json:"mtime,omitzero"` // in nanoseconds
	UID     int   `json:"uid,omitzero"`
	GID     int   `json:"gid,omitzero"`
	// IfGone says that the call could only have deleted it. While something is there, the call has not.
	IfGone bool `json:"if_gone,omitzero"`
	// Unsure says that it was saved in case the call picked it.
	Unsure bool `json:"unsure,omitzero"`
}

// State is what two files must share to count as the same.
type State struct {
	Kind Kind        `json:"kind"`
	Mode fs.FileMode `json:"mode,omitzero"`
	Size int64       `json:"size,omitzero"`
	Sum  string      `json:"sum,omitempty"`  // of a file's content
	Link Name        `json:"link,omitempty"` // where a link leads
}

// Kind is the type of an entry.
type Kind string

// The kinds. Only the first three are saved.
const (
	File    Kind = "file"
	Folder  Kind = "folder"
	Link    Kind = "link"
	Special Kind = "special" // a device, pipe or socket
	Missing Kind = "missing"
)

// Name is a path of any bytes. It is stored escaped, since JSON holds only Unicode.
type Name string

// String returns the name escaped as in a Go string, so that it is also safe to show.
func (n Name) String() string {
	quoted := strconv.Quote(string(n))
	return quoted[1 : len(quoted)-1]
}

// MarshalText returns the escaped name.
func (n Name) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText undoes [Name.MarshalText].
func (n *Name) UnmarshalText(text []byte) error {
	name, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = Name(name)
	return err
}

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// look describes what is at a path now, but for a file's sum.
func look(name string) (Entry, error) {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Entry{Path: Name(name), State: State{Kind: Missing}}, nil
	}
	if err != nil {
		return Entry{}, err
	}
	return describe(name, info)
}

func describe(name string, info fs.FileInfo) (Entry, error) {
	e := Entry{Path: Name(name), State: State{Kind: Special}}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		e.UID, e.GID = int(stat.Uid), int(stat.Gid)
	}
	switch info.Mode().Type() {
	case 0:
		e.Kind, e.Mode, e.Size, e.ModTime = File, info.Mode()&modeBits, info.Size(), info.ModTime().UnixNano()
	case fs.ModeDir:
		e.Kind, e.Mode = Folder, info.Mode()&modeBits
	case fs.ModeSymlink:
		target, err := os.Readlink(name)
		e.Kind, e.Link = Link, Name(target)
		return e, err
	}
	return e, nil
}

// openFile opens what was seen as a file. If something else has taken its place, it neither follows nor waits.
func openFile(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
}

func sumOf(name string) (string, error) {
	file, err := openFile(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
