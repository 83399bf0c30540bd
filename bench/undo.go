package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const smallFiles = 1000

// measureUndo compares the hook with undo on and off, and a large save with cp -a. Before each
// run the files get new content, so that the store cannot have them already.
func measureUndo(oasis, scratch string, rounds int) {
	work, on, off := filepath.Join(scratch, "work"), filepath.Join(scratch, "on"), filepath.Join(scratch, "off")
	check(os.MkdirAll(work+"/notes", 0o700))
	check(os.MkdirAll(off+"/.oasis", 0o700))
	check(os.WriteFile(off+"/.oasis/config.toml", []byte("undo = false\n"), 0o600))
	hook := func(home, tool, input string) *subject {
		const event = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":%q,"tool_input":%s}`
		stdin := fmt.Sprintf(event, work, tool, input)
		return &subject{args: []string{oasis, "hook", "claude"}, home: home, stdin: stdin}
	}
	const status = `{"command":"git status --short"}`
	harmless, harmlessOff := hook(on, "Bash", status), hook(off, "Bash", status)
	edit := hook(on, "Edit", `{"file_path":"main.go","old_string":"a","new_string":"b"}`)
	small := []*subject{harmless, harmlessOff, edit}
	for round := range rounds {
		source := strings.Repeat(fmt.Sprintf("// line of round %8d\n", round), 400)
		check(os.WriteFile(work+"/main.go", []byte(source), 0o600))
		for _, i := range rand.Perm(len(small)) {
			small[i].run(scratch)
		}
	}

	deletion, copying := hook(on, "Bash", `{"command":"rm -rf notes"}`), &subject{}
	for round := range max(rounds/40, 5) {
		for i := range smallFiles {
			content := strings.Repeat(fmt.Sprintf("note %4d of round %4d\n", i, round), 50)
			check(os.WriteFile(filepath.Join(work, "notes", strconv.Itoa(i)), []byte(content), 0o600))
		}
		copying.args = []string{"cp", "-a", work + "/notes", work + "/copy" + strconv.Itoa(round)}
		for _, i := range rand.Perm(2) {
			[]*subject{deletion, copying}[i].run(scratch)
		}
	}
	copies, _ := filepath.Glob(on + "/.oasis/undo/copies/*.json")
	if len(copies) != len(edit.times)+len(deletion.times) {
		check(fmt.Errorf("only %d calls were saved", len(copies)))
	}

	ratio := func(a, b *subject) float64 { return a.percentile(50) / b.percentile(50) }
	fmt.Printf("\nundo: a harmless call takes %.2f times as long as with undo off\n", ratio(harmless, harmlessOff))
	fmt.Printf("undo: a one-file edit takes %.2f times as long as that call\n", ratio(edit, harmless))
	fmt.Printf("undo: saving %d small files takes %.2f times as long as cp -a\n", smallFiles, ratio(deletion, copying))
}
