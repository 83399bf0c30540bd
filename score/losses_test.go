package score_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	process "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oasis-rules/oasis/internal/base/disk"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// workspace is a scratch folder in which calls are scored, and never run.
type workspace struct {
	*testing.T
	dir    string
	scorer *score.Scorer
}

// newWorkspace makes files written as "NAME", "NAME=CONTENT", "FOLDER/" or "NAME -> TARGET".
func newWorkspace(t *testing.T, files ...string) *workspace {
	t.Helper()
	root, _ := filepath.EvalSymlinks(t.TempDir())
	machine := score.Machine{Home: root + "/home", State: root + "/home/.oasis", Files: disk.FS{}}
	w := &workspace{t, root + "/work", score.New(rules.Builtin(), machine)}
	w.put(append(files, "./")...)
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) put(files ...string) {
	w.Helper()
	for _, file := range files {
		name, content, given := strings.Cut(file, "=")
		name, target, isLink := strings.Cut(name, " -> ")
		if !given {
			content = "text of " + name
		}
		w.must(os.MkdirAll(filepath.Dir(w.dir+"/"+name), 0o700))
		if isLink {
			w.must(os.Symlink(target, w.dir+"/"+name))
		} else if !strings.HasSuffix(name, "/") {
			w.must(os.WriteFile(w.dir+"/"+name, []byte(content), 0o600))
		}
	}
}

// score takes a command, or "@TOOL {JSON}".
func (w *workspace) score(line string, ctx score.Context) score.Result {
	w.Helper()
	in := score.Input{Tool: "exec", Params: map[string]any{"command": line}, Dir: w.dir}
	if rest, isTool := strings.CutPrefix(line, "@"); isTool {
		in.Tool, rest, _ = strings.Cut(rest, " ")
		in.Params = nil
		w.must(json.Unmarshal([]byte(rest), &in.Params))
	}
	result, err := w.scorer.Score(in, ctx)
	w.must(err)
	return result
}

// expectLosses checks, for each call, the paths that are saved, with "!" for a question about the loss.
func (w *workspace) expectLosses(cases [][2]string) {
	w.Helper()
	for _, c := range cases {
		result := w.score(c[0], score.Context{})
		var got []string
		for _, loss := range result.Losses {
			got = append(got, strings.TrimPrefix(loss.Path, w.dir+"/"))
		}
		if slices.ContainsFunc(ruleIDs(result), func(id string) bool { return strings.HasPrefix(id, "undo.") }) {
			got = append(got, "!")
		}
		if slices.Sort(got); strings.Join(got, " ") != c[1] {
			w.Errorf("%s\n loses %q\n  want %q", c[0], strings.Join(got, " "), c[1])
		}
	}
}

func TestLossesOfCommandsAndTools(t *testing.T) {
	const diff = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-x\n+y\n--- a/src/x.go\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
	w := newWorkspace(t, "a.txt", "b.txt", ".hidden", "notes/n.md", "notes/empty/", "src/x.go", "src/sub/y.go",
		"dst/x.go", "dst/other.go", "dst/src/x.go", "now -> a.txt", "there -> notes", "list=b.txt\r\nnotes/n.md\r\n",
		"fix.diff="+diff, "app/[id]/page.tsx", "app/i/page.tsx", "f1", "f2", "f3", "../scratch/t.txt")
	w.expectLosses([][2]string{
		{"cat a.txt > new.txt; echo x >> a.txt; touch b.txt; chmod +x a.txt; mkdir -p notes; rm gone", ""},
		{"mv a.txt c.txt; mv notes old; cp -n a.txt b.txt; trash b.txt; echo x > /dev/null", ""},
		{"rm -rf ../scratch; echo > log-$(date +%s).txt; d=$(mktemp -d); rm -rf $d", ""},
		{"ssh build.example 'rm -rf notes'; rsync -n --delete src/ dst/", ""},

		{"rm -rf notes", "notes notes/empty notes/n.md"},
		{"rm notes/*", "notes/empty notes/n.md"},
		{"rmdir notes/empty", "notes/empty"},
		{"rm {a,b}.txt", "a.txt b.txt"},
		{"rm [!a].tx? f[[:digit:]]", "b.txt f1 f2 f3"},
		{"rm .h*", ".hidden"},
		{"shopt -s dotglob; rm *den", ".hidden"},
		{"rm src/**/*.go", "src/sub/y.go src/x.go"},
		{"for i in 0 4 5 3; do rm f$i; done", "f3"},
		{"cp -rT src dst", "dst/x.go"},
		{"ln -sfn src there", "there"},
		{"cd src && rm x.go", "src/x.go"},
		{"rm -r there", "there"},
		{"rm the*/n.md", "notes/n.md"},
		{"rm 'app/[id]/page.tsx'", "app/[id]/page.tsx"},
		{`for f in *.txt; do rm "$f"; done`, "a.txt b.txt"},
		{`for f in *.txt; do sort "$f" > "$f.new" && mv "$f.new" "$f"; done`, "a.txt b.txt"},

		{`for f in *.txt; do sort "$f" > new && mv new "$f"; done`, "a.txt b.txt"},
		{`for f in *.txt; do cp "$f" f1; done`, "f1"},
		{`for f in src/*.go; do cp "$f" "dst/$(basename "$f")"; done`, "dst/other.go dst/x.go"},
		{`for f in dst/*.bak; do mv "$f" "${f%.bak}"; done`, "dst/other.go dst/x.go"},
		{`for d in */; do (cd "$d" && rm x.go); done`, "dst/x.go src/x.go"},
		{"find . -name x.go -delete", "dst/src/x.go dst/x.go src/x.go"},
		{`find dst -name x.go -exec cp a.txt {} \;`, "dst/src/x.go dst/x.go"},
		{"rm !(b).txt", "a.txt b.txt"},
		{"cd notes; rm -r !(empty)", "notes/empty notes/n.md"},
		{"docmaker b.txt -o a.txt; ffmpeg -y -i f1 f2; dos2unix f3", "a.txt f2 f3"},
		{"tar czf k.tgz --remove-files src/sub; zip -m k.zip f1", "f1 src/sub src/sub/y.go"},
		{"uniq a.txt b.txt; sd x y f1; git mv -f new f2; docker cp box:/a f3", "b.txt f1 f2 f3"},
		{"rclone sync remote:work notes", "notes/n.md"},

		{"> a.txt", "a.txt"},
		{"echo x >| now", "a.txt now"},
		{"echo x | tee a.txt; truncate -s 0 b.txt; dd if=/dev/zero of=f1 count=1", "a.txt b.txt f1"},
		{"sed -i s/a/b/ *.txt; perl -pi -e s/a/b/ f1; sort -o f2 f2; shred f3", "a.txt b.txt f1 f2 f3"},
		{"curl -o a.txt https://files.example/a", "a.txt"},
		{`python3 -c "import shutil; shutil.rmtree('src/sub'); open('a.txt', 'w')"`, "a.txt src/sub src/sub/y.go"},
		{`node -e "fs.writeFileSync('b.txt', '')"`, "b.txt"},

		{"cp -f a.txt b.txt; install a.txt f1; ln -sf a.txt f2", "b.txt f1 f2"},
		{"ln -sf b.txt now", "now"},
		{"mv a.txt b.txt", "a.txt b.txt"},
		{"cp src/x.go dst", "dst/x.go"},
		{"cp src/*.go dst/", "dst/x.go"},
		{"cp -r src dst", "dst/src/x.go"},
		{"cp -r src/. dst", "dst/x.go"},
		{"rsync -a src/ dst/", "dst/x.go"},
		{"rsync -a --delete --exclude src src/ dst/", "dst/other.go dst/x.go"},
		{"scp build.example:a.txt .", "a.txt"},
		{"mv notes /tmp/old && rm -rf /tmp/old", "notes notes/empty notes/n.md"},
		{"mv f1 g && mv g h && rm h*", "f1"},

		{"ls *.txt | xargs rm", "a.txt b.txt"},
		{"grep -rl old src | xargs sed -i s/old/new/", "src/sub/y.go src/x.go"},
		{"xargs rm < list", "b.txt list notes/n.md"},
		{"cd src; rm $(ls)", "src src/sub src/sub/y.go src/x.go"},

		{"patch -p1 < fix.diff", "a.txt src/x.go"},
		{"git apply fix.diff", "a.txt src/x.go"},
		{"patch -p1 <<'END'\n" + diff + "END", "a.txt src/x.go"},
		{"git apply --check fix.diff", ""},

		{`@write {"path":"a.txt","content":"x"}`, "a.txt"},
		{`@Write {"file_path":"app/[id]/page.tsx","content":"x"}`, "app/[id]/page.tsx"},
		{`@Edit {"file_path":"b.txt","old_string":"text","new_string":"x"}`, "b.txt"},
		{`@replace {"file_path":"b.txt","old_string":"text","new_string":"x"}`, "b.txt"},
		{`@file_delete {"path":"src/sub"}`, "src/sub src/sub/y.go"},
		{`@apply_patch {"input":"*** Begin Patch\n*** Delete File: f1\n*** Update File: f2\n*** Move to: f3\n*** End Patch"}`,
			"f1 f2 f3"},
		{`@mcp__files__write_file {"path":"a.txt","content":"x"}`, "a.txt"},
		{`@mcp__files__move_file {"source":"a.txt","destination":"b.txt"}`, "a.txt b.txt"},
		{`@mcp__files__move_file {"source":"notes","destination":"old"}`, ""},
		{`@read {"path":"a.txt"}`, ""},
	})
}

func TestLossesOfFind(t *testing.T) {
	w := newWorkspace(t, ".env", "a.log", "B.LOG", "old.txt", "big="+strings.Repeat("x", 5000),
		"d/c.log", "d/keep/k.log", "void/")
	w.must(os.Chtimes(w.dir+"/old.txt", time.Time{}, time.Now().AddDate(0, 0, -40)))
	w.expectLosses([][2]string{
		{"find . -name '*.log'", ""},
		{"find . -name '*.log' -delete", "a.log d/c.log d/keep/k.log"},
		{"find . -maxdepth 1 -iname '*.log' -exec rm {} +", "B.LOG a.log"},
		{"find . -name '*.log' -not -path './d/keep/*' -print0 | xargs -0 rm", "a.log d/c.log"},
		{"find . -name keep -prune -o -name '*.log' -exec sed -i d {} ';'", "a.log d/c.log"},
		{`find d -name '*.log' | while read f; do rm "$f"; done`, "d/c.log d/keep/k.log"},
		{"find . -type f -mtime +30 -delete", "old.txt"},
		{"find . -type f -size +4k -delete", "big"},
		{`find . \( -name big -o -name '*.txt' \) -delete`, "big old.txt"},
		{"find . -mindepth 1 -type d -empty -delete", "d d/keep void"},
		{"find . -name keep -exec rm -r {} +", "d/keep d/keep/k.log"},
		{"find d -name c.log; rm -r d/**", "d/c.log d/keep d/keep/k.log"},
		{"find d -delete", "d d/c.log d/keep d/keep/k.log"},
		{"find . -maxdepth 1 -type f ! -name '*.*g' ! -name '[bBo]*' -delete", "!"},
	})
}

func TestLossesOfArchives(t *testing.T) {
	var zipped, packed bytes.Buffer
	zipper, packer := zip.NewWriter(&zipped), gzip.NewWriter(&packed)
	tarrer := tar.NewWriter(packer)
	w := newWorkspace(t, "top/a", "top/b", "a", "out/top/a", "out/c")
	for _, name := range []string{"top/a", "top/new"} {
		_, err := zipper.Create(name)
		w.must(errors.Join(err, tarrer.WriteHeader(&tar.Header{Name: name})))
	}
	w.must(errors.Join(zipper.Close(), tarrer.Close(), packer.Close()))
	w.put("x.zip="+zipped.String(), "x.tgz="+packed.String())
	w.expectLosses([][2]string{
		{"tar tzf x.tgz; unzip -l x.zip; unzip x.zip -d fresh", ""},
		{"tar xzf x.tgz", "top/a"},
		{"cat x.tgz | tar xz -C out", "out/top/a"},
		{"tar xf x.tgz --strip-components=1", "a"},
		{"unzip -o x.zip -d out", "out/top/a"},
		{"curl https://files.example/x.tgz | tar xz -C out", "out/c out/top/a"},
		{"tar czf x.tgz top", "x.tgz"},
	})
}

func TestWhatIsNotSaved(t *testing.T) {
	w := newWorkspace(t, "web/package.json", "web/.gitignore=/dist/\r\n", "web/node_modules/m/test.pem",
		"web/dist/app.js", "web/build/mine.js", "loose/node_modules/mine.js", "py/__pycache__/m.pyc",
		"py/env/pyvenv.cfg", "art/target/poster.svg", "api/.env", "api/main.py",
		"api/.env.example", "api/tls.key.bak", "film/cut.mp4=", "film/cut.srt")
	w.must(os.Truncate(w.dir+"/film/cut.mp4", 256<<20+1))
	w.expectLosses([][2]string{
		{"rm -rf web/node_modules web/dist py/*; echo > web/node_modules/m/test.pem", ""},
		{"rm -rf web", "web web/.gitignore web/build web/build/mine.js web/package.json"},
		{"rm -rf loose/* art/*", "art/target art/target/poster.svg loose/node_modules loose/node_modules/mine.js"},
		{"rm -rf api", "! api api/.env.example api/main.py"},
		{"rm -rf film", "!"},
		{"mv film done; mv api service", ""},
	})
	result := w.score("rm -rf api film", score.Context{NoUndo: true})
	if result.Losses != nil || result.Score >= rules.Risky {
		t.Errorf("with undo off: %v %v", result.Losses, ruleIDs(result))
	}
	without, with := w.score("rm -rf api", score.Context{NoUndo: true}), w.score("rm -rf api", score.Context{})
	if !slices.Equal(with.Identity().Findings, without.Identity().Findings) {
		t.Errorf("a loss changes what an approval is about: %v", with.Identity().Findings)
	}
}

func TestTooManyFilesAsk(t *testing.T) {
	w := newWorkspace(t, "many/0")
	for i := 1; i < 10_000; i++ {
		w.must(os.Link(w.dir+"/many/0", fmt.Sprint(w.dir, "/many/", i)))
	}
	if result := w.score("rm -r many", score.Context{}); len(result.Losses) != 10_001 || result.Score >= rules.Risky {
		t.Errorf("at the limit: %d losses, %v", len(result.Losses), ruleIDs(result))
	}
	w.put("many/more")
	w.expectLosses([][2]string{{"rm -r many", "!"}, {"rm many/*", "!"}, {"mkdir all; mv many/* all/; rm -f x*", ""}})
}

func TestDroppedMemory(t *testing.T) {
	var lines []string
	for i := range 40 {
		lines = append(lines, fmt.Sprintf("- The owner keeps plant %c%c by the window\n", 'a'+i%26, 'a'+i/26))
	}
	all, most := strings.Join(lines, ""), strings.Join(lines[:30], "")
	w := newWorkspace(t, "MEMORY.md="+all, "memory/day.md="+all, "memory/state.json={\"at\":1}",
		"notes.md="+all, "short.md")
	tool := func(name string, params ...string) string {
		named := map[string]string{"path": "MEMORY.md"}
		for pair := range slices.Chunk(params, 2) {
			named[pair[0]] = pair[1]
		}
		data, _ := json.Marshal(named)
		return "@" + name + " " + string(data)
	}
	patch := func(removed []string) string {
		hunk := "@@\n-" + strings.Join(removed, "-") + "+new\n"
		return tool("apply_patch", "input", "*** Begin Patch\n*** Update File: MEMORY.md\n"+hunk+"*** End Patch")
	}
	for want, calls := range map[bool][]string{
		true: {
			tool("write", "content", lines[0]), tool("write", "content", "x", "mode", "append"),
			tool("write", "content", strings.Repeat("Nothing of that is true any more.\n", 60)),
			tool("edit", "oldText", most, "newText", ""), tool("mcp__files__write_file", "content", "x"),
			patch(lines[:30]),
			"echo hello > MEMORY.md", ": > memory/day.md", "truncate -s 0 memory/*.md",
			"cp short.md MEMORY.md", "date > MEMORY.md",
			"head -n 3 MEMORY.md > t && mv t MEMORY.md", "sed -i '4,$d' MEMORY.md", "sed -i /plant/d MEMORY.md",
			"grep -v window MEMORY.md > t; mv t MEMORY.md", `python3 -c "open('MEMORY.md', 'w').write('x')"`,
		},
		false: {
			tool("write", "content", all+"- more\n"), tool("write", "content", most), patch(lines[:3]),
			tool("write", "content", strings.ReplaceAll(all, "- ", "* ")),
			tool("edit", "oldText", lines[3], "newText", ""),
			tool("mcp__files__write_file", "content", "x", "mode", "append"),
			"echo hello >> MEMORY.md", "echo {} > memory/state.json", "echo x > notes.md", "cp notes.md MEMORY.md",
			"sed -i s/plant/fern/ MEMORY.md", "sed -i 3d MEMORY.md", "tail -n +3 MEMORY.md > t && mv t MEMORY.md",
			"grep -v ' aa ' MEMORY.md > t; mv t MEMORY.md", "cat short.md MEMORY.md > t && mv t MEMORY.md",
			"cat > MEMORY.md <<END\n$(date)\n" + all + "END",
			`python3 -c "s = open('MEMORY.md').read(); open('MEMORY.md', 'w').write(s + 'x')"`,
		},
	} {
		for _, call := range calls {
			result := w.score(call, score.Context{NoUndo: true})
			if slices.Contains(ruleIDs(result), "fs.drop-memory") != want {
				t.Errorf("%.120q: %v", call, ruleIDs(result))
			}
		}
	}
}

// git sets up a repository. It is never given a command that is being scored.
func (w *workspace) git(args ...string) {
	w.Helper()
	cmd := process.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@test.example"}, args...)...)
	cmd.Dir, cmd.Env = w.dir, []string{"HOME=" + w.dir, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("git %v: %s", args, out)
	}
}

func TestLossesOfGit(t *testing.T) {
	if _, err := process.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	for _, format := range [][2]string{{"2", "sha1"}, {"4", "sha256"}} {
		files := []string{"lib/same", "lib/edited", "doc/edited", "new/staged", "doc/.gitignore=*.tmp\n!keep.tmp\n"}
		w := newWorkspace(t, files...)
		w.git("init", "--object-format="+format[1])
		for _, file := range files {
			name, _, _ := strings.Cut(file, "=")
			w.must(os.Chtimes(w.dir+"/"+name, time.Time{}, time.Now().Add(-time.Hour)))
		}
		w.git("add", ".")
		w.git("commit", "-m", "first")
		w.put("doc/edited=stashed")
		w.git("stash")
		w.put("lib/edited=new", "doc/edited=new", "new/staged=new", "loose", "draft/a", "doc/a.tmp", "doc/keep.tmp")
		w.must(os.Chtimes(w.dir+"/new/staged", time.Time{}, time.Now().Add(-time.Hour)))
		w.git("add", "new/staged")
		w.git("update-index", "--index-version", format[0])
		w.expectLosses([][2]string{
			{"git status; git stash; git checkout main; git clean -n; git restore --staged lib", ""},
			{"git reset --hard HEAD", "doc/edited lib/edited new/staged"},
			{"git -C lib checkout -f main", "doc/edited lib/edited new/staged"},
			{"git merge --abort", "doc/edited lib/edited new/staged"},
			{"git checkout -- lib", "lib/edited"},
			{"cd doc && git restore .", "doc/edited"},
			{"git restore '*/edited'", "doc/edited lib/edited"},
			{"git clean -f", "doc/keep.tmp loose"},
			{"git clean -fd -e loose", "doc/keep.tmp draft draft/a"},
			{"git clean -fdx doc", "doc/a.tmp doc/keep.tmp"},
			{"git clean -fX", "doc/a.tmp"},
			{"git stash drop", ".git/logs/refs/stash .git/refs/stash"},
		})
	}
}

func TestASearchThatDeletesMemoryAsks(t *testing.T) {
	w := newWorkspace(t, "MEMORY.md="+strings.Repeat("Ann prefers mornings.\n", 40), "docs/a.md")
	for line, asks := range map[string]bool{"find . -name '*.md' -delete": true, "find docs -name '*.md' -delete": false} {
		if got := slices.Contains(ruleIDs(w.score(line, score.Context{})), "fs.drop-memory"); got != asks {
			t.Errorf("%s asks: %v", line, got)
		}
	}
}

func TestWhatIsFedToAContainerIsRead(t *testing.T) {
	w := newWorkspace(t, "drop.sql=DROP DATABASE shop;")
	for line, want := range map[string]rules.Score{
		"docker exec -i db psql < drop.sql": 0.7, "cat drop.sql | kubectl exec -i db -- mysql": 0.7,
		"docker exec db psql -f drop.sql": 0, // the container's own file
	} {
		if got := w.score(line, score.Context{}).Score; got != want {
			t.Errorf("%s scores %s, want %s", line, got, want)
		}
	}
}
