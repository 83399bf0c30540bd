package rules

import (
	"iter"
	"slices"
	"strings"
)

// Table is values by name, sorted. Unlike a map it can be laid out when the
// binary is built, and a value is made only when it is asked for.
type Table[T any] []Entry[T]

// Entry is one row of a [Table].
type Entry[T any] struct {
	Name  string
	Value func() T
}

func (t Table[T]) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t, name, func(e Entry[T], name string) int { return strings.Compare(e.Name, name) })
}

// Has reports whether the table has a name.
func (t Table[T]) Has(name string) bool {
	_, found := t.search(name)
	return found
}

// Get returns the value of a name, or the zero value.
func (t Table[T]) Get(name string) (value T) {
	if i, found := t.search(name); found {
		return t[i].Value()
	}
	return value
}

// All yields the rows in order.
func (t Table[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, e := range t {
			if !yield(e.Name, e.Value()) {
				return
			}
		}
	}
}

// Names returns the names in order.
func (t Table[T]) Names() []string {
	names := make([]string, len(t))
	for i, e := range t {
		names[i] = e.Name
	}
	return names
}

// hasPrefix reports whether any name starts with prefix.
func (t Table[T]) hasPrefix(prefix string) bool {
	i, _ := t.search(prefix)
	return i < len(t) && strings.HasPrefix(t[i].Name, prefix)
}

func (t *Table[T]) set(name string, value T) {
	i, found := t.search(name)
	if !found {
		*t = slices.Insert(*t, i, Entry[T]{Name: name})
	}
	(*t)[i].Value = func() T { return value }
}
