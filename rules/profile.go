package rules

import "github.com/oasis-rules/oasis/i18n"

// DefaultProfile applies where the config names none.
const DefaultProfile = "standard"

// Profile says what, beyond a call's score, makes it ask or be refused.
type Profile struct {
	Text i18n.Text `toml:"text" json:"text"`
	// Extends names a profile whose settings this one adds to.
	Extends string `toml:"extends" json:"extends,omitempty"`
	// AskAlways makes every execute call ask, even at 0.0.
	AskAlways bool `toml:"ask_always" json:"ask_always,omitempty"`
	// NeedsPlan refuses the calls that no approved plan covers.
	NeedsPlan bool `toml:"needs_plan" json:"needs_plan,omitempty"`
	// NoShell refuses every tool that runs commands.
	NoShell bool `toml:"no_shell" json:"no_shell,omitempty"`
	// NoCredentials refuses calls that touch a secret file or variable.
	NoCredentials bool `toml:"no_credentials" json:"no_credentials,omitempty"`
	// GuardSinks refuses writes and sends once outside content has entered.
	GuardSinks bool `toml:"guard_sinks" json:"guard_sinks,omitempty"`

	Tools   Access `toml:"tools" json:"tools"`
	Paths   Access `toml:"paths" json:"paths"`
	Domains Access `toml:"domains" json:"domains"`
}

// Access limits what calls may touch. Deny wins; a non-empty Allow refuses
// everything that it does not list.
type Access struct {
	Allow []string `toml:"allow" json:"allow,omitempty"`
	Deny  []string `toml:"deny" json:"deny,omitempty"`
}

// over returns p with the settings of base added.
func (p Profile) over(base Profile) Profile {
	p.AskAlways = p.AskAlways || base.AskAlways
	p.NeedsPlan = p.NeedsPlan || base.NeedsPlan
	p.NoShell = p.NoShell || base.NoShell
	p.NoCredentials = p.NoCredentials || base.NoCredentials
	p.GuardSinks = p.GuardSinks || base.GuardSinks
	p.Tools, p.Paths, p.Domains = p.Tools.over(base.Tools), p.Paths.over(base.Paths), p.Domains.over(base.Domains)
	return p
}

func (a Access) over(base Access) Access {
	if a.Allow == nil {
		a.Allow = base.Allow
	}
	a.Deny = append(a.Deny[:len(a.Deny):len(a.Deny)], base.Deny...)
	return a
}

// Profile returns the named profile.
func (s *Set) Profile(name string) (Profile, error) {
	profile, known := s.Profiles[name]
	if !known {
		return profile, i18n.Msg("ruleset.unknown_profile", "name", name, "known", s.ProfileList())
	}
	return profile, nil
}
