package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	skillCount = 1000
	// skillSize is about the mean size of a published SKILL.md.
	skillSize = 10_000
)

// The parts that skills are made of. Each NAME becomes a word, so that no two are alike.
var (
	skillWords    = strings.Fields("invoice report branch ticket photo recipe schema release meeting dataset")
	skillSections = []string{
		"Use this skill when the user asks to review a NAME or to compare it with the last one. Read the whole NAME " +
			"before you answer, and say which parts you could not check. Do not guess at missing values.\n",
		"- **Check** that each NAME has an owner and a date.\n- Run the tests, then report what failed and why.\n" +
			"- Never share a NAME outside the team without asking the user.\n- See [the guide](https://docs.example/NAME).\n",
		"| Option | Default | Meaning |\n|---|---|---|\n| `--format` | `text` | How the NAME is printed |\n" +
			"| `--limit` | `20` | The most entries to read |\n| `--since` | none | Skip what is older |\n",
		"```bash\n# List each NAME\ncurl -s -H \"Authorization: Bearer $ACME_API_KEY\" " +
			"https://api.acme.example/v1/NAME | jq .\n" +
			"git log --oneline -- <path> | head\nmkdir -p out && cp NAME.json out/\n```\n",
		"```python\ndef load_NAME(path):\n    with open(path) as file:\n        rows = json.load(file)\n" +
			"    return [row for row in rows if row[\"state\"] == \"open\"]\n```\n",
		"```json\n{\n  \"name\": \"NAME\",\n  \"labels\": [\"draft\", \"internal\"],\n  \"retries\": 3\n}\n```\n",
		"1. Install the tool with `npm install -g NAME-cli`.\n2. Open `config/NAME.yaml` and set the region.\n" +
			"3. If the command fails, show the user its output and stop.\n",
		"A good NAME is short, names its sources and ends with the next step. Prefer the model that the project already " +
			"uses, keep the existing security settings, and follow the conventions in the surrounding files.\n",
	}
	skillScript = `def fetch_NAME(number):
    """Return one NAME."""
    headers = {"Authorization": "Bearer " + os.environ["ACME_API_KEY"]}
    answer = requests.get(f"https://api.acme.example/v1/NAME/{number}", headers=headers, timeout=10)
    answer.raise_for_status()
    return answer.json()

`
)

// writeSkills fills a folder with ordinary skills. Every fourth has a script.
func writeSkills(dir string) {
	random := rand.New(rand.NewPCG(1, 2))
	vary := func(text string) string {
		return strings.ReplaceAll(text, "NAME", fmt.Sprint(skillWords[random.IntN(len(skillWords))], random.IntN(100)))
	}
	for i := range skillCount {
		var page, script strings.Builder
		page.WriteString(vary("---\nname: NAME\ndescription: Works with each NAME in Acme.\n---\n"))
		for size := skillSize/2 + random.IntN(skillSize); page.Len() < size; {
			page.WriteString(vary("\n## The NAME\n\n" + skillSections[random.IntN(len(skillSections))]))
		}
		skill := filepath.Join(dir, fmt.Sprint("skill-", i))
		check(os.MkdirAll(skill, 0o700))
		check(os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte(page.String()), 0o600))
		if i%4 == 0 {
			for range 12 {
				script.WriteString(vary(skillScript))
			}
			check(os.WriteFile(filepath.Join(skill, "client.py"), []byte(script.String()), 0o600))
		}
	}
}

// reportScan times a scan of ordinary skills beside empty programs.
func reportScan(bin, scratch string) {
	skills := filepath.Join(scratch, "skills")
	writeSkills(skills)
	scan := &subject{args: []string{filepath.Join(bin, "oasis"), "scan", "--json", skills}, home: scratch}
	empty := &subject{args: []string{filepath.Join(bin, "empty")}}
	for range 3 {
		for range 100 {
			empty.run(scratch)
		}
		scan.run(scratch)
	}
	scan.weigh(scratch, bin)
	ratio := scan.percentile(50) / empty.percentile(50)
	fmt.Printf("\nscan: %d skills in the time of %.0f empty programs, in %d MiB\n", skillCount, ratio, scan.peak>>20)
}
