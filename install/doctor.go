package install

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
	"github.com/oasis-rules/oasis/internal/record/ledger"
)

// Check is one thing that the doctor looked at. A failed one's message holds the remedy.
type Check struct {
	OK bool
	// Caution marks what is no failure, but no proof of protection either.
	Caution bool
	Message error
}

// Diagnosis is the checks of one target.
type Diagnosis struct {
	Status
	// Live is set if the host itself was seen to call the guard.
	Live   bool
	Checks []Check
}

func (d *Diagnosis) check(ok bool, key string, args ...any) bool {
	d.Checks = append(d.Checks, Check{OK: ok, Message: i18n.Msg(key, args...)})
	return ok
}

func (d *Diagnosis) caution(key string, args ...any) {
	d.Checks = append(d.Checks, Check{OK: true, Caution: true, Message: i18n.Msg(key, args...)})
}

// Doctor examines everything that is installed, and tries each guard.
func (in *Installer) Doctor() []Diagnosis {
	targets := in.Installed()
	if plugin := in.records.Plugin; plugin != nil && plugin.All {
		later, _ := in.Agents() // the probe reports an OpenClaw that fails
		targets = Merge(targets, slices.DeleteFunc(later, func(t Target) bool { return !plugin.Has(t.Agent) }))
	}
	var (
		diagnoses []Diagnosis
		agents    []string
	)
	unrecorded := sync.OnceValue(func() error { return in.gate.Owner().Record("doctor", "", "") })
	for _, s := range in.Status(targets) {
		d := Diagnosis{Status: s}
		if d.examineFiles(in.binary()); s.Guard != Off && unrecorded() != nil {
			d.check(false, "doctor.no_ledger", "cause", unrecorded())
		}
		if s.Host == openclaw.Host && s.Guard != Off {
			agents = append(agents, s.Agent)
		} else if s.Guard == On || s.Guard == Stale {
			in.probeCoding(&d)
		}
		diagnoses = append(diagnoses, d)
	}
	if agents == nil {
		return diagnoses
	}
	home, answers, err := in.cli.Probe(agents)
	hasOwner, hasChannels, _ := in.cli.Ownership() // as above
	for i := range diagnoses {
		d := &diagnoses[i]
		if d.Host != openclaw.Host || d.Guard == Off {
			continue
		}
		if !hasOwner && hasChannels {
			d.check(false, "install.no_owner")
		}
		switch answer := answers[d.Agent]; {
		case err != nil && !strings.Contains(err.Error(), "unknown method"):
			d.check(false, "doctor.no_gateway", "cause", err)
		case answer == "" || home != in.gate.Home():
			d.check(false, "doctor.not_loaded", "command", d.repair())
		case answer != openclaw.ProbeAnswer:
			d.check(false, "doctor.refuses", "cause", answer)
		default:
			d.Live = d.check(true, "doctor.live_gateway")
		}
	}
	return diagnoses
}

// repair returns the command that installs the target again.
func (t Target) repair() string {
	switch dir := " --dir '" + strings.ReplaceAll(t.Dir, "'", `'\''`) + "'"; {
	case t.Host == openclaw.Host:
		return "oasis install --agent " + t.Agent
	case t.Host == Folder:
		return "oasis install" + dir
	case t.Project:
		return "oasis install --host " + t.Host + dir
	}
	return "oasis install --host " + t.Host
}

func (d *Diagnosis) examineFiles(binary string) {
	switch {
	case d.Problem != nil:
		d.Checks = append(d.Checks, Check{Message: d.Problem})
	case d.Rules == Current:
		d.check(true, "doctor.rules_current")
	default:
		d.check(false, "doctor.rules_bad", "state", d.Rules.Message(), "command", d.repair())
	}
	switch {
	case d.Guard == Off:
		d.caution("doctor.rules_only", "command", d.repair())
	case executable(binary) == nil:
		d.check(false, "doctor.no_binary", "file", binary, "command", d.repair())
	case d.Guard == On:
		d.check(true, "doctor.configured")
	default:
		d.check(false, "doctor.guard_bad", "state", d.Guard.Message(), "command", d.repair())
	}
}

// Message returns the state in words.
func (s State) Message() *i18n.Message {
	return i18n.Msg(map[State]string{
		Current: "state.current", Outdated: "state.outdated", Edited: "state.edited", Missing: "state.missing",
		On: "state.on", Off: "state.off", Stale: "state.stale", Broken: "state.broken",
	}[s])
}

// probeCoding runs the hook as the host would. Whether the host does run it
// shows only in the ledger, because these hosts have no process to ask.
func (in *Installer) probeCoding(d *Diagnosis) {
	e, host := in.records.find(d.Target), coding.Find(d.Host)
	f, _, unreadable := e.settings()
	command, err := in.hookCommand(e)
	if err = cmp.Or(unreadable, err); err == nil {
		err = host.Probe(command)
	}
	if err == nil {
		err = host.SwitchedOff(Coding(host, "").Dir, f.path)
	}
	if err != nil {
		d.Checks = append(d.Checks, Check{Message: err})
		return
	}
	d.check(true, "doctor.hook_answers")
	files, _ := ledger.Open(in.gate.Home()).Files() // without them nothing is proved
	last, _ := ledger.Last(files[max(0, len(files)-2):], 1, func(entry ledger.Entry) bool {
		event := entry.Event()
		return event.Kind == ledger.KindDecision && event.Host == d.Host &&
			(!d.Project || strings.HasPrefix(event.Dir, d.Dir))
	})
	if d.Live = len(last) > 0; d.Live {
		d.check(true, "doctor.live_ledger", "time", last[0].Time().Local().Format("2006-01-02 15:04"))
	} else {
		d.caution("doctor.not_seen", "name", host.Title)
	}
}
