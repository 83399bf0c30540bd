package effect

// TakesSecret reports whether the effect obtains a secret's content.
func (e *Effect) TakesSecret() bool {
	if e.Verb == Run {
		return e.Tags.Has(RevealsSecret)
	}
	return (e.Verb == Read || e.Verb == Getenv) && (e.Tags.Has(Secret) || e.Tags.Has(Whole)) && !e.Tags.Has(NamesOnly)
}
