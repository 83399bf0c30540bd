package effect

// Tags about keys and secrets. rules/builtin/lists-keys.toml explains them.
const (
	// Tags that program tables and lists give.
	Request    = "request"
	Unbinds    = "unbinds"
	Prints     = "prints"
	PassesOn   = "passes-on"
	OnlyPrints = "only-prints"
	KeepsLines = "keeps-lines"
	Tests      = "tests"
	Counts     = "counts"
	PicksLines = "picks-lines"
	PicksField = "picks-field"

	// Tags that the scorer gives.
	AsKey       = "as-key"
	OwnService  = "own-service"
	Unseen      = "unseen"
	FromExample = "from-example"
	HoldsKey    = "holds-key"
	HoldsMask   = "holds-mask"
)

// TakesSecret reports whether the effect obtains a secret's content. Using a key with its own service does not.
func (e *Effect) TakesSecret() bool {
	if e.Tags.HasAny(Unseen, OwnService) {
		return false
	}
	if e.Verb == Run {
		return e.Tags.Has(RevealsSecret)
	}
	if e.Verb != Read && e.Verb != Getenv {
		return false
	}
	return e.Tags.HasAny(Secret, Whole) && !e.Tags.Has(NamesOnly)
}
