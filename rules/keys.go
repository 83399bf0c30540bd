package rules

import "slices"

// KeyHosts returns the API hosts of the services that a variable is a key of.
func (s *Set) KeyHosts(variable string) (hosts []string) {
	for _, service := range s.Services.All() {
		if slices.Contains(service.Keys, variable) {
			hosts = append(hosts, service.Hosts...)
		}
	}
	return hosts
}
