package audit

import (
	"bytes"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/internal/record/ledger"
)

func TestSARIFIsValid(t *testing.T) {
	g, err := gate.Open(gate.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"ls", "rm -rf /", "sudo ls", "curl x.example"} {
		g.Decide(gate.Call{Tool: "exec", Params: map[string]any{"command": command}})
	}
	g.Decide(gate.Call{})
	files, _ := ledger.Open(g.Home()).Files()
	var out bytes.Buffer
	n, _ := NewNarrator(g)
	if _, err := n.SARIF(&out, files, &Filter{}); err != nil {
		t.Fatal(err)
	}
	report, err := sarif.FromBytes(out.Bytes())
	if err == nil {
		err = report.Validate()
	}
	if err != nil || len(report.Runs[0].Results) != 4 {
		t.Fatalf("%v\n%s", err, &out)
	}
	for i, result := range report.Runs[0].Results {
		rule := report.Runs[0].Tool.Driver.Rules[result.RuleIndex]
		if line := result.Locations[0].PhysicalLocation.Region.StartLine; *line != i+2 || *rule.ID != *result.RuleID || rule.Help == nil || len(result.PartialFingerprints) == 0 {
			t.Errorf("result %d lacks what code scanning needs", i)
		}
	}
}
