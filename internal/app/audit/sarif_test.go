package audit

import (
	"bytes"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/oasis-rules/oasis/gate"
)

func (h *house) export(limit int) (run *sarif.Run, note string) {
	n, files := h.read()
	var out bytes.Buffer
	note, err := n.sarifUpTo(limit, &out, files, &Filter{})
	must(h.t, err)
	report, err := sarif.FromBytes(out.Bytes())
	must(h.t, err)
	must(h.t, report.Validate())
	return report.Runs[0], note
}

func TestSARIFIsValid(t *testing.T) {
	h := newHouse(t, "standard")
	for _, command := range []string{"ls", "rm -rf /", `sudo ls '\[a](b) {0}'`, "curl x.example"} {
		h.exec(command)
	}
	h.Decide(gate.Call{})
	run, note := h.export(10)
	if len(run.Results) != 4 || note != "" {
		t.Fatalf("%d results, and the note %q", len(run.Results), note)
	}
	for i, result := range run.Results {
		rule, line := run.Tool.Driver.Rules[result.RuleIndex], result.Locations[0].PhysicalLocation.Region.StartLine
		if *line != i+2 || *rule.ID != *result.RuleID || rule.Help == nil || len(result.PartialFingerprints) == 0 {
			t.Errorf("result %d lacks what code scanning needs", i)
		}
	}
	contains(t, *run.Results[1].Message.Text, `'\\\[a\](b) {{0}}'`)
}

func TestSARIFKeepsTheGravestAndLatest(t *testing.T) {
	h := newHouse(t, "quiet")
	for _, command := range []string{"rm -rf /", "sudo a", "sudo b", "curl x.example", "sudo c", "curl y.example"} {
		h.exec(command)
	}
	run, note := h.export(2)
	if len(run.Results) != 2 || len(run.Invocations) != 1 {
		t.Fatalf("%d results and %d invocations", len(run.Results), len(run.Invocations))
	}
	contains(t, *run.Results[0].Message.Text+*run.Results[1].Message.Text, "rm -rf /", "sudo c")
	contains(t, note, "the 4 mildest")
}
