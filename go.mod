module github.com/oasis-rules/oasis

go 1.26.0

require (
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/dlclark/regexp2/v2 v2.13.3
	github.com/go-json-experiment/json v1.27.2
	github.com/pelletier/go-toml/v2 v2.4.3
	golang.org/x/net v0.64.0
	golang.org/x/text v0.44.0
	mvdan.cc/sh/v3 v3.14.1
)

require github.com/rogpeppe/go-internal v1.16.0 // indirect
