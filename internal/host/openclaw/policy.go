package openclaw

import "slices"

// PolicyHook is the name under which `oasis hook` answers as OpenClaw's install policy.
const PolicyHook = "openclaw-install"

// PolicyState says whose install policy OpenClaw's config holds.
type PolicyState int

// The states of the install policy.
const (
	NoPolicy      PolicyState = iota
	CurrentPolicy             // OASIS's, with this binary and home
	StalePolicy               // OASIS's, with another binary or home
	OwnersPolicy              // anything else, also OASIS's once the owner has switched it off
)

type installPolicy struct {
	Enabled bool     `json:"enabled"`
	Targets []string `json:"targets"`
	Exec    struct {
		Source    string   `json:"source"`
		Command   string   `json:"command"`
		Args      []string `json:"args"`
		PassEnv   []string `json:"passEnv"`
		TimeoutMs int      `json:"timeoutMs"`
	} `json:"exec"`
}

type securityConfig struct {
	Policy *installPolicy `json:"installPolicy"`
	Others map[string]any `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON module
}

func policyFor(binary, home string) *installPolicy {
	p := &installPolicy{Enabled: true, Targets: []string{"skill"}}
	p.Exec.Source, p.Exec.Command, p.Exec.TimeoutMs = "exec", binary, 30_000
	p.Exec.Args = []string{"hook", PolicyHook, "--home", home}
	p.Exec.PassEnv = []string{"HOME", "OASIS_LANG", "LC_ALL", "LC_MESSAGES", "LANG"} // it gets no others
	return p
}

func (p *installPolicy) callsOASIS() bool {
	return p != nil && slices.Contains(p.Exec.Args, PolicyHook)
}

// Policy tells whose install policy is set.
func (c CLI) Policy(binary, home string) (PolicyState, error) {
	var security securityConfig
	if err := c.query(&security, "config", "get", "security"); err != nil {
		return NoPolicy, err
	}
	have, want := security.Policy, policyFor(binary, home)
	switch {
	case have == nil:
		return NoPolicy, nil
	case !have.callsOASIS() || !have.Enabled:
		return OwnersPolicy, nil
	case have.Exec.Command == binary && slices.Equal(have.Exec.Args, want.Exec.Args):
		return CurrentPolicy, nil
	}
	return StalePolicy, nil
}

// SetPolicy has OpenClaw put each skill to binary before installing it. It replaces any policy that is set.
func (c CLI) SetPolicy(binary, home string) error {
	return c.patch(object{"security": object{"installPolicy": policyFor(binary, home)}})
}

// RemovePolicy removes the install policy if it calls OASIS, and leaves any other alone.
func (c CLI) RemovePolicy() error {
	var security securityConfig
	if err := c.query(&security, "config", "get", "security"); err != nil || !security.Policy.callsOASIS() {
		return err
	}
	if len(security.Others) == 0 {
		return c.patch(object{"security": nil})
	}
	return c.patch(object{"security": object{"installPolicy": nil}})
}
