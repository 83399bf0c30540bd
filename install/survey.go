package install

import (
	"maps"
	"slices"

	"github.com/oasis-rules/oasis/internal/record/config"
)

// ExamineConfig names the settings that load and then do nothing.
func (in *Installer) ExamineConfig() (checks Checks) {
	settings, err := config.Load(in.gate.Home())
	if err != nil {
		checks.fail(err)
		return checks
	}
	known := slices.DeleteFunc(slices.Collect(maps.Keys(settings.Agents)), func(id string) bool { return !in.Knows(id) })
	for _, t := range in.Installed() {
		known = append(known, t.Agent)
	}
	for _, mistake := range settings.Mistakes(in.gate.Rules(), known) {
		checks.fail(mistake)
	}
	return checks
}
