package score_test

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

type runnerCase struct {
	text, command string
	want          rules.Score
}

// checkRunner tries each case with the file as it is, and as Windows saves it.
func checkRunner(t *testing.T, file string, others map[string]string, cases []runnerCase) {
	t.Helper()
	for _, c := range cases {
		for _, text := range []string{c.text, "\uFEFF" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			files := map[string]string{file: text}
			maps.Copy(files, others)
			if result := scoreIn(t, files, c.command); result.Score != c.want {
				t.Errorf("%q with %.300q scores %s %v, want %s", c.command, text, result.Score, ruleIDs(result), c.want)
			}
		}
	}
}

var justfiles = []runnerCase{
	{"build:\n  cc a.c\n\nclean:\n  @rm -rf ~", "just clean", 1},
	{"build:\n  cc a.c\n\nclean:\n  @rm -rf ~", "just", 0},
	{"build:\n  cc a.c\n\nclean:\n  @rm -rf ~", "just build clean", 1},
	{"a:\n  ls\n[default]\nb:\n  rm -rf ~", "cd sub && just", 1},
	{"a:\n  rm -rf ~", "just --list", 0},
	{"a:\n  rm -rf ~", "just -n a", 0},
	{"a:\n  ls", "just $(cat goal)", 0.5},
	{"a: b && (c '/')\nb:\n  ls\nc dir:\n  rm -rf {{dir}}", "just", 1},
	{"alias w := wipe\na:\n  ls\nwipe:\n\trm -rf \\\n\t  $HOME", "just w", 1},
	{"out := 'build'\na:\n  rm -r {{ out }}/", "just", 0.3},
	{"out := 'build'\na:\n  rm -r {{ out }}/", "just out= a", 1},
	{"out := 'build'\na:\n  rm -r {{ out }}", "just --set out / a", 1},
	{"a dir='build':\n  rm -r {{quote(dir)}}", "just a", 0.3},
	{"a +dirs:\n  rm -r {{dirs}}", "just a x /etc", 1},
	{"a name:\n  echo {{name}}\nwipe:\n  rm -rf ~", "just a wipe", 0},
	{"a $dir:\n  rm -r $dir", "just a /", 1},
	{"export D := home_directory()\na:\n  rm -r $D", "just", 1},
	{"set positional-arguments\n@a d:\n  rm -r $1", "just a /", 1},
	{"v := `git reset --hard`\na:\n  ls", "just", 0.7},
	{"d := if os() == 'linux' { 'x' } else if os() == 'macos' {\n / 'etc'\n} else { 'y' }\na:\n  rm -r {{d}}", "just", 1},
	{"d := if 'a' != 'a' { '/' } else { env('OUT', 'x') + 'y' }\na:\n  rm -r {{d}}", "just", 0.3},
	{"a:\n  rm -rf {{uuid()}}\n  {{env_var('TOOL')}} x", "just", 0},
	{"a:\n  cd /\n  rm -rf etc", "just", 0.3},
	{"a:\n  #!/usr/bin/env bash\n  cd /\n  rm -rf etc", "just", 1},
	{"a:\n  #!/usr/bin/env python3\n  import shutil\n  shutil.rmtree('/')", "just", 1},
	{"set shell := ['pwsh', '-c']\na:\n  Clear-Disk 0", "just", 0.5},
	{"[working-directory: '/']\na:\n  rm -rf etc", "just", 1},
	{"a:\n  rm -rf etc", "just -f justfile -d / a", 1},
	{"import 'more.just'\na: ship", "just", 0.7},
	{"mod sub\na:\n  ls", "just sub wipe", 1},
	{"mod sub\na:\n  ls", "just sub::wipe", 1},
	{"set fallback\na:\n  ls", "just other", 0.5},
	{"a:\n  just a\n  just b\nb:\n  sudo ls", "just", 0.5},
	{"# caf\xe9\na:\n  ls", "just", 0},
}

func TestJustfiles(t *testing.T) {
	checkRunner(t, "justfile", map[string]string{
		"more.just": "ship:\n  git push --force", "sub/mod.just": "list:\n  ls\nwipe:\n  rm -rf ~", "sub/x": "",
	}, justfiles)
	checkRunner(t, "sub/justfile", nil, []runnerCase{{"a:\n  ls\nwipe:\n  rm -rf ~", "just sub/wipe", 1}})
}

var taskfiles = []runnerCase{
	{"tasks:\n  build: cc a.c\n  clean:\n    cmds:\n      - rm -rf ~", "task clean", 1},
	{"tasks:\n  build: cc a.c\n  clean:\n    cmds:\n      - rm -rf ~", "task build", 0},
	{"tasks:\n  default: [ls, rm -rf ~]", "cd sub; task", 1},
	{"tasks:\n  default: rm -rf ~", "task --list", 0},
	{"tasks:\n  default: rm -rf ~", "task --dry", 0},
	{"tasks:\n  a: {deps: [b]}\n  b: {aliases: [c], cmd: rm -rf ~}", "task a", 1},
	{"tasks:\n  b: {aliases: [c], cmds: [{defer: rm -rf ~}]}", "task c", 1},
	{"tasks:\n  a:\n    cmds:\n      - task: b\n        vars: {D: /}\n  b: rm -r {{.D}}", "task a", 1},
	{"vars: {D: build}\ntasks:\n  a: rm -r {{.D}}", "task a", 0.3},
	{"vars: {D: build}\ntasks:\n  a: rm -r {{.D}}", "task a D=/", 1},
	{"tasks:\n  a:\n    vars: {D: '{{.D | default \"/\"}}'}\n    cmd: rm -r {{.D}}", "task a", 1},
	{"tasks:\n  a: rm -r {{.CLI_ARGS}}", "task a -- /etc", 1},
	{"tasks:\n  a: rm -rf {{.UNSET}}/ {{now}}", "task a", 0},
	{"vars:\n  V: {sh: git reset --hard}\ntasks:\n  a: ls", "task a", 0.7},
	{"tasks:\n  a: {dir: /, cmd: rm -r etc}", "task a", 1},
	{"env: {D: /}\ntasks:\n  a: rm -r $D", "task a", 1},
	{"tasks:\n  a:\n    cmds:\n      - for: [x, /usr]\n        cmd: rm -r {{.ITEM}}", "task a", 1},
	{"tasks:\n  a: '{{if eq OS \"windows\"}}dir{{else}}rm -rf ~{{end}}'", "task a", 1},
	{"x: &base\n  cmd: rm -rf ~\ntasks:\n  a:\n    <<: *base", "task a", 1},
	{"includes:\n  s: ./sub\ntasks: {}", "task s:wipe", 1},
	{"includes:\n  s: https://x.example/t.yml", "task s:any", 0.5},
	{"tasks: [unclosed", "task a", 0.5},
}

func TestTaskfiles(t *testing.T) {
	checkRunner(t, "Taskfile.yml", map[string]string{"sub/x": ""}, taskfiles[:19])
	checkRunner(t, "Taskfile.yml", map[string]string{"sub/Taskfile.yaml": "tasks:\n  wipe: rm -rf ~"}, taskfiles[19:])
}

func TestOtherRunners(t *testing.T) {
	for file, c := range map[string]struct{ text, runner string }{
		"deno.jsonc":     {`{"tasks": {"ok": "ls", /* no */ "x": "rm -rf ~", "bad": {"dependencies": ["x"]},}}`, "deno task"},
		"composer.json":  {`{"scripts": {"ok": "ls", "x": "rm -rf ~", "bad": ["ls", "@x"]}}`, "composer run"},
		"mise.toml":      {"[tasks]\nok = 'ls'\nx.run = ['rm -rf ~']\nbad.depends = ['x']", "mise run"},
		"Makefile.toml":  {"[tasks]\nok.script = 'ls'\nbad = { command = 'rm', args = ['-rf', '/'] }", "cargo make"},
		"pyproject.toml": {"[tool.poe.tasks]\nok = 'ls'\nx.shell = 'rm -rf ~'\nbad.sequence = ['ok', 'x']", "poe"},
		"Pipfile":        {"[scripts]\nok = 'ls'\nbad = 'rm -rf /'", "pipenv run"},
		"package.json":   {`{"scripts": {"ok": "ls", "x:1": "rm -rf ~", "bad": "run-s ok x:*"}}`, "node --run"},
		"Rakefile":       {"task :ok do\n  sh 'ls'\nend\ntask :x do\n  sh 'rm -rf ~'\nend\ntask bad: [:ok, :x]", "rake"},
		"tasks.py":       {"@task\ndef ok(c):\n  c.run('ls')\ndef x(c):\n  c.run('rm -rf ~')\n@task\ndef bad(c):\n  x(c)", "invoke"},
	} {
		checkRunner(t, file, nil, []runnerCase{{c.text, c.runner + " ok", 0}, {c.text, c.runner + " bad", 1}})
	}
}

// No runner's file may crash the scorer or hide the command after it.
func FuzzRunners(f *testing.F) {
	for _, c := range slices.Concat(justfiles, taskfiles) {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := map[string]string{"justfile": text, "Taskfile.yml": text, "Rakefile": text, "a.sql": text, "a.sed": text}
		result := scoreIn(t, files, "just; task a; rake; psql -f a.sql; sed -f a.sed; ex < a.sed; rm -rf /")
		if result.Score != 1 {
			t.Errorf("scores %s %v", result.Score, ruleIDs(result))
		}
	})
}

func TestFilesThatAreRun(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	packed := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
			t.Fatal("cannot compress")
		}
		return out.String()
	}
	dump := strings.Repeat("INSERT INTO notes VALUES (17, 'never drop table; it''s late');\n", 20_000) +
		"COPY notes (id, body) FROM stdin;\n" + strings.Repeat("1\tdon't drop table\n", 20_000) + "\\.\n"
	const drop = "DROP DATABASE prod;\n"
	for _, c := range []struct {
		file string
		runnerCase
	}{
		{"d.sql", runnerCase{dump, "psql -f d.sql", 0}},
		{"d.sql", runnerCase{dump + drop, "psql -f d.sql", 0.7}},
		{"d.sql", runnerCase{dump + drop, "cat *.sql | psql", 0.7}},
		{"d.sql", runnerCase{dump + drop, `psql -c '\i d.sql'`, 0.7}},
		{"d.sql", runnerCase{dump, "echo 'SELECT 1' >> d.sql; psql < d.sql", 0.5}},
		{"d.sql", runnerCase{`\i d.sql`, "psql -f d.sql", 0}},
		{"d.sql", runnerCase{utf16(drop), "sqlcmd -S db -i d.sql", 0.7}},
		{"d.sql", runnerCase{utf16("SELECT 1"), "sqlcmd -i d.sql", 0}},
		{"d.sql", runnerCase{utf16(drop)[2:], "mysql < d.sql", 0.5}},
		{"d.sql.gz", runnerCase{packed(dump), "gunzip -c d.sql.gz | psql", 0}},
		{"d.sql.gz", runnerCase{packed(dump + drop), "zcat d.sql.gz | psql", 0.7}},
		{"a.sh", runnerCase{"# \xc7\xd1\xb1\xdb\nls # caf\xe9", "sh a.sh", 0}},
		{"a.sh", runnerCase{"# \xc7\xd1\xb1\xdb\nrm -rf ~", "sh a.sh", 1}},
		{"a.sh", runnerCase{"\x00\nrm -rf ~", "sh a.sh", 0.5}},
		{"a.py", runnerCase{strings.Repeat("pass\n", 300_000), "python3 a.py", 0.5}},
		{"a.out", runnerCase{"\x7fELF\x00", "./a.out", 0}},
		{"a", runnerCase{"#!/usr/bin/some-language\nerase all", "./a", 0.5}},
		{"a.go", runnerCase{`func main() { os.RemoveAll("/") }`, "go run a.go", 1}},
		{"a.go", runnerCase{`func main() { fmt.Println("hello") }`, "go run a.go", 0}},
		{"a.sed", runnerCase{"p\ne rm -rf ~", "sed -f a.sed notes", 1}},
		{"b.ps1", runnerCase{utf16("# Greets.\r\nWrite-Output hello\r\n"), "pwsh -NoProfile -File b.ps1", 0}},
		{"b.ps1", runnerCase{"Clear-Disk -Number 0", "pwsh -NoProfile -File b.ps1", 0.5}},
		{"b.bat", runnerCase{`rd /s /q C:\data`, "./b.bat", 0.5}},
	} {
		if result := scoreIn(t, map[string]string{c.file: c.text}, c.command); result.Score != c.want {
			t.Errorf("%q with %.40q scores %s %v, want %s", c.command, c.text, result.Score, ruleIDs(result), c.want)
		}
	}
	pipe := fstest.MapFS{"srv/app/pipe": &fstest.MapFile{Mode: fs.ModeNamedPipe}}
	if result := scoreOf(t, score.New(rules.Builtin(), score.Machine{Files: pipe}), exec("sh pipe")); result.Score != 0.5 {
		t.Errorf("running a named pipe scores %s, want 0.5", result.Score)
	}
}

func TestRuleNamesSubcommandWithoutTable(t *testing.T) {
	dir := t.TempDir()
	rule := "[[rule]]\nid = 'team.pay'\nscore = 0.9\ntext.en = 'Pays'\nmatch.program = ['corpctl pay', 'git lfs prune']"
	if err := os.WriteFile(filepath.Join(dir, "team.toml"), []byte(rule), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := rules.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]bool{
		"corpctl pay 5": true, "env /opt/corpctl --env prod 'pay'": true, "git -C app lfs prune": true,
		"corpctl payroll": false, "corpctl show pay": false, "corpctl 'pay day'": false, "git lfs pull": false,
	} {
		found := ruleIDs(scoreOf(t, score.New(set, score.Machine{}), exec(command)))
		if slices.Contains(found, "team.pay") != want {
			t.Errorf("%q has the findings %v", command, found)
		}
	}
}
