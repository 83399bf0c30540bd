package gate

import "github.com/oasis-rules/oasis/gate/internal/state"

// secretShown names the secret that a result has shown to the model, or returns "".
func (g *Gate) secretShown(_ *Call, ran *state.Running, outcome *Outcome, text string) string {
	if ran.Secret != "" && (!outcome.Failed || ran.Shell) { // a command may fail after printing it
		return ran.Secret
	}
	if !ran.Outside && g.scorer.HoldsToken(text) && g.scorer.HoldsToken(g.withoutOwnLines(text)) {
		return ran.Source
	}
	return ""
}
