package rules

import (
	"slices"
)

// Service is what OASIS knows of one outside service.
type Service struct {
	// Keys names the variables that hold its keys, and Hosts the API hosts that they belong to.
	Keys  []string `toml:"keys" json:"keys,omitempty"`
	Hosts []string `toml:"hosts" json:"hosts,omitempty"`
}

func (s Service) over(base Service) Service {
	return Service{Keys: slices.Concat(base.Keys, s.Keys), Hosts: slices.Concat(base.Hosts, s.Hosts)}
}

func (s Service) check() error { return checkDomains(s.Hosts) }
