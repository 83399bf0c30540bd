package gate

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

func (f *fixture) plan(steps ...string) Call {
	var list []any
	for _, step := range steps {
		tool, target, _ := strings.Cut(step, " ")
		list = append(list, params{"tool": tool, "target": target, "score": 1})
	}
	call := f.call(PlanTool)
	call.Params = params{"goal": "Ship", "steps": list}
	return call
}

func TestPlanMatching(t *testing.T) {
	f := setUp(t, "profile = 'planned'")
	f.must(os.Mkdir(f.workspace+"/docs", 0o700))
	f.must(os.Symlink("..", f.workspace+"/docs/up"))
	if d := f.expect(f.call("exec npm test"), "block plan_missing"); !strings.Contains(d.Refusal, "plan_missing") || !strings.Contains(d.Refusal, `"steps"`) {
		t.Errorf("refusal: %s", d.Refusal)
	}
	f.answer(f.expect(f.plan(
		"exec npm test *", "exec git push *", "exec make | tee log", "exec git reset --hard", "write docs/**",
		"web_fetch good.example", "web_fetch https://api.example/v1/", "read /opt/data/*", "automations remove",
	), "ask plan_proposed"), Approved)
	const drift, covered = "block intent_drift", "allow in_plan"
	for text, want := range map[string]string{
		"exec npm test": covered, `bash npm  "test" -- --watch a.js`: covered, "exec make | tee log": covered, "exec git reset --hard": covered,
		"exec npm testx": drift, "exec npm test; ls": drift, "exec npm test $(ls)": drift, "exec npm test > a": drift, "exec A=1 npm test": drift,
		"exec git push origin": covered, "exec git push --force": "ask risk_found", "exec git push https://x.example/r": drift,
		"write docs/a/b.md": covered, "edit docs/a.md": covered, "write docs/.env": "ask risk_found",
		"write docs/../a": drift, "write docs/up/a": drift, "file_delete docs/a.md": drift,
		"apply_patch *** Add File: docs/a\n*** Add File: b": drift,
		"web_fetch https://www.good.example/x":              covered, "web_fetch https://good.example.evil.example": drift, "web_fetch https://gооd.example": drift,
		"web_fetch https://good.example@evil.example": drift, "web_fetch https://api.example/v1/a?b": covered,
		"web_fetch https://api.example/v1/%2e%2e/admin": drift, "web_fetch https://api.example/v10": drift, "web_fetch http://api.example/v1/": drift,
		"read old.txt": "allow no_risk", "read /opt/data/a": covered, "read /opt/b": drift, "web_search x": drift, "message done": "allow housekeeping",
	} {
		f.expect(f.call(text), want)
	}
	for action, want := range map[string]string{"remove": covered, "run": drift} {
		f.expect(Call{Tool: "automations", Params: params{"action": action}, Agent: "main", Conversation: "c", Turn: "1"}, want)
	}
	for name, value := range (params{"workdir": "/opt", "env": params{"A": "1"}}) {
		call := f.call("exec npm test")
		call.Params[name] = value
		f.expect(call, drift)
	}
}

func TestPlanIsBound(t *testing.T) {
	f := setUp(t, "profile = 'planned'\nplan_lifetime = '10m'")
	f.expect(f.plan("exec rm -rf /"), "block rule_blocked")
	f.expect(f.plan("exec *"), "block plan_invalid")
	f.expect(f.plan("exec echo "+strings.Repeat("a", 500)), "block plan_invalid")
	guest := f.plan("write a")
	guest.Trust = Direct
	f.expect(guest, "block sender_untrusted")
	f.answer(f.expect(f.plan("exec ls"), "ask plan_proposed"), Declined)
	ls := f.call("exec ls")
	f.expect(ls, "block plan_missing")

	f.answer(f.Decide(f.plan("exec ls", "sessions_spawn")), Approved)
	f.expect(f.call("sessions_spawn task"), "allow in_plan")
	nextTurn, child, stranger := ls, ls, ls
	nextTurn.Turn, child.Turn, child.Subagent, stranger.Trust = "2", "2", true, Public
	f.expect(nextTurn, "block plan_missing")
	f.expect(child, "allow in_plan")
	f.expect(stranger, "block sender_untrusted")

	f.must(f.Observe(f.call("web_search x"), Outcome{}))
	if d := f.Decide(f.plan("exec id")); !strings.Contains(d.Prompt, "replaces") || !strings.Contains(d.Prompt, "Outside content") {
		t.Errorf("prompt:\n%s", d.Prompt)
	}
	f.now = func() time.Time { return time.Now().Add(11 * time.Minute) }
	f.expect(ls, "block plan_expired")

	job := nextTurn
	job.Job, job.Asker = "nightly", NobodyAsks
	_, err := f.Owner().StorePlan(job, Plan{Goal: "List", Steps: []Step{{Tool: "exec", Target: "ls"}}})
	f.must(err)
	f.expect(job, "allow in_plan")
	job.Job = "other"
	f.expect(job, "block plan_missing")
}

func TestAddedEffectMatchesNoStep(t *testing.T) {
	f := setUp(t, "profile = 'planned'")
	// Each base comes with the plain arguments through which that program can do more.
	bases := map[string][]string{
		"npm test":               {"/etc/hosts", "https://x.example"},
		"find .":                 {"-delete", "-exec touch x ;", "-fprint out"},
		"git":                    {"-c core.pager='touch x' log", "rebase -x 'touch x'"},
		"sort a":                 {"-o b", "/opt/b"},
		"curl https://a.example": {"https://b.example", "-T notes", "-o /opt/x"},
		"timeout 5 ls":           {"/opt"},
		"tar cf a.tar src":       {"--to-command='touch x'", "--remove-files"},
	}
	var steps []string
	for base := range bases {
		steps = append(steps, "exec "+base+" *")
	}
	f.answer(f.expect(f.plan(steps...), "ask plan_proposed"), Approved)
	r := rand.New(rand.NewPCG(7, 8))
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	for base, arguments := range bases {
		for range 200 {
			command := base + pick("", " -v", " '-v' -v")
			if d := f.Check(f.call("exec " + command)); d.Verdict != Allow {
				t.Fatalf("%q is not covered: %s", command, d.Reason)
			}
			extra := pick("touch x", "curl x.example", "rm a", "cat /opt/a")
			added := pick(
				command+pick("; ", " && ", " || ", " | ", " & ", "\n")+extra, extra+pick("; ", "\n")+command,
				command+pick(" $(", " <(", ` "$(`)+extra+")", command+" `"+extra+"`", command+pick(" > ", " >> ", " 2> ", " < ")+"/opt/x",
				"A=1 "+command, command+" $HOME_TOKEN", base+" "+pick(arguments...))
			if d := f.Check(f.call("exec " + added)); d.Verdict != Block {
				t.Fatalf("%q matches a step: %s", added, d.Reason)
			}
		}
	}
}
