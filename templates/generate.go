package templates

// The committed documents, for people who copy them by hand. A missing home keeps the user's own rules out.
//go:generate sh -c "cd .. && render='go run ./cmd/oasis render --home /nonexistent' && $DOLLAR{render} --lang en > OASIS.md && $DOLLAR{render} --lang ko > docs/OASIS-ko.md && $DOLLAR{render} --short --lang en > docs/OASIS-short.md && $DOLLAR{render} --short --lang ko > docs/OASIS-short-ko.md"
