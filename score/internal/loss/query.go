package loss

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// truth is the outcome of a test that cannot always be made. And is min, and or is max.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// test is a part of a find expression. reached is whether find gets as far as trying it.
type test func(file *candidate, reached truth) truth

// maxQuery bounds the words of an expression. A longer one may pick anything.
const maxQuery = 1000

// query is a find expression.
type query struct {
	words              []string // still to be read
	root               test
	minDepth, maxDepth int
	acts, deletes      bool
}

func parseQuery(words []string) *query {
	q := &query{words: words, maxDepth: math.MaxInt, deletes: slices.Contains(words, "-delete")}
	q.root = constant(maybe)
	if len(words) <= maxQuery {
		q.root = q.alternatives()
	}
	return q
}

// try sets whether a file is picked, and whether it is pruned.
func (q *query) try(file *candidate) {
	if file.depth < q.minDepth {
		return
	}
	if passes := q.root(file, yes); !q.acts {
		file.picked = passes
	}
}

func (q *query) next() (word string) {
	if len(q.words) > 0 {
		word, q.words = q.words[0], q.words[1:]
	}
	return word
}

func (q *query) at(words ...string) bool {
	return len(q.words) > 0 && slices.Contains(words, q.words[0])
}

func (q *query) alternatives() test {
	first := q.sequence()
	if !q.at("-o", "-or", ",") {
		return first
	}
	both := q.next() == ","
	rest := q.alternatives()
	return func(file *candidate, reached truth) truth {
		passes := first(file, reached)
		if both {
			return rest(file, reached)
		}
		return max(passes, rest(file, min(reached, yes-passes)))
	}
}

func (q *query) sequence() test {
	var tests []test
	for len(q.words) > 0 && !q.at("-o", "-or", ",", ")") {
		tests = append(tests, q.term())
	}
	return func(file *candidate, reached truth) truth {
		passes := yes
		for _, next := range tests {
			if passes != no {
				passes = min(passes, next(file, min(reached, passes)))
			}
		}
		return passes
	}
}

func (q *query) term() test {
	switch word := q.next(); word {
	case "!", "-not":
		inner := q.term()
		return func(file *candidate, reached truth) truth { return yes - inner(file, reached) }
	case "(":
		inner := q.alternatives()
		q.next()
		return inner
	case "-prune":
		return func(file *candidate, reached truth) truth {
			file.pruned = file.pruned || reached == yes
			return yes
		}
	case "-delete", "-print", "-print0":
		return q.action(yes)
	case "-printf":
		q.next()
		return q.action(yes)
	case "-exec", "-execdir", "-ok", "-okdir":
		for len(q.words) > 0 && !q.at(";", "+") {
			q.next()
		}
		q.next()
		return q.action(maybe)
	case "-mindepth":
		q.minDepth, _ = strconv.Atoi(q.next())
	case "-maxdepth":
		if depth, err := strconv.Atoi(q.next()); err == nil {
			q.maxDepth = depth
		}
	case "-a", "-and", "-depth", "-d", "-true", "-xdev", "-mount", "-ls", "-noleaf":
	case "-empty":
		return q.isEmpty
	default:
		return q.comparison(word)
	}
	return constant(yes)
}

func constant(value truth) test { return func(*candidate, truth) truth { return value } }

func (q *query) action(result truth) test {
	q.acts = true
	return func(file *candidate, reached truth) truth {
		file.picked = max(file.picked, reached)
		return result
	}
}

func (q *query) isEmpty(file *candidate, _ truth) truth {
	if !file.kind.IsDir() {
		info := file.stat(file.path)
		return truthOf(info != nil && info.Size() == 0)
	}
	if len(file.list(file.path)) == 0 {
		return yes
	}
	if q.deletes { // it may be empty by the time that its turn comes
		return maybe
	}
	return no
}

// comparison reads a test that takes a value. Of an unlisted one, the value is read as another unknown test.
func (q *query) comparison(word string) test {
	if len(q.words) == 0 || !isKnown(q.words[0]) {
		return constant(maybe)
	}
	switch word {
	case "-name", "-iname":
		return byText(matcher(q.next(), word == "-iname"), path.Base)
	case "-path", "-ipath", "-wholename", "-iwholename":
		return byText(matcher(q.next(), word[1] == 'i'), strings.Clone)
	case "-regex":
		return byRegex(q.next())
	case "-type":
		return byType(q.next())
	case "-mtime":
		return byAge(q.next(), 24*time.Hour)
	case "-mmin":
		return byAge(q.next(), time.Minute)
	case "-size":
		return bySize(q.next())
	}
	return constant(maybe)
}

func byText(fits func(string) bool, part func(string) string) test {
	return func(file *candidate, _ truth) truth { return truthOf(fits(part(file.shown))) }
}

// byRegex lets a name pass that fits the pattern in either dialect: with groups written (a|b) or \(a\|b\).
func byRegex(source string) test {
	basic := strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|", `\{`, "{", `\}`, "}").Replace(source)
	either, err := regexp.Compile("^(?s:" + source + "|" + basic + ")$")
	if err != nil {
		return constant(maybe)
	}
	return byText(either.MatchString, strings.Clone)
}

func byType(letters string) test {
	return func(file *candidate, _ truth) truth {
		switch file.kind {
		case 0:
			return truthOf(strings.Contains(letters, "f"))
		case fs.ModeDir:
			return truthOf(strings.Contains(letters, "d"))
		case fs.ModeSymlink:
			return truthOf(strings.Contains(letters, "l"))
		}
		return no
	}
}

// byAge is unsure near the boundary: finds round differently, and the call may run a while after it was judged.
func byAge(wanted string, unit time.Duration) test {
	return byNumber(wanted, 1, func(info fs.FileInfo) int64 { return int64(time.Since(info.ModTime()) / unit) })
}

func bySize(wanted string) test {
	number := strings.TrimRight(wanted, "cwbkMG")
	units := map[string]int64{"c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
	unit := cmp.Or(units[wanted[len(number):]], 512)
	return byNumber(number, 0, func(info fs.FileInfo) int64 { return (info.Size() + unit - 1) / unit })
}

// byNumber compares as +N, -N or N does. A file that would pass with slack more may pass.
func byNumber(wanted string, slack int64, measure func(fs.FileInfo) int64) test {
	n, err := strconv.ParseInt(strings.TrimLeft(wanted, "+-"), 10, 64)
	if err != nil {
		return constant(maybe)
	}
	order := strings.Count(wanted, "+") - strings.Count(wanted, "-")
	return func(file *candidate, _ truth) truth {
		info := file.stat(file.path)
		switch {
		case info == nil:
			return no
		case cmp.Compare(measure(info), n) == order:
			return yes
		case cmp.Compare(measure(info)+slack, n) == order:
			return maybe
		}
		return no
	}
}
