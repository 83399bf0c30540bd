// Package gate decides tool calls. Hooks, the MCP proxy, replay and Go
// programs all come through it, so all of them get the same rules, marks,
// approvals and ledger.
//
// Most programs need only [Open] and [Wrap]. A method that returns a
// [Decision] returns no error: whatever goes wrong is a refusal that says why.
package gate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/approvals"
	"github.com/oasis-rules/oasis/internal/config"
	"github.com/oasis-rules/oasis/internal/conversation"
	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// Types that calls and decisions are made of.
type (
	// Trust is how far the sender of a turn is trusted.
	Trust = policy.Trust
	// Asker says who can put a question to the owner.
	Asker = policy.Asker
	// Verdict is allow, ask or block.
	Verdict = policy.Decision
	// Reason is the stable code of why.
	Reason = policy.Reason
	// Finding is one reason for a score.
	Finding = render.Finding
)

// The values of [Trust], [Asker] and [Verdict].
const (
	Operator = policy.Operator // the owner, and jobs that the owner scheduled
	Direct   = policy.Direct   // another identified person in a private chat
	Public   = policy.Public   // anyone else

	OASISAsks  = policy.OASISAsks  // the caller shows OASIS's prompt
	HostAsks   = policy.HostAsks   // the host has its own approval flow: ask from 0.5 only
	NobodyAsks = policy.NobodyAsks // refuse from 0.5

	Allow = policy.Allow // no objection
	Ask   = policy.Ask
	Block = policy.Block
)

// Options changes where a gate finds its settings. The zero value is the user's own set-up.
type Options struct {
	Home     string // instead of $OASIS_HOME
	UserHome string // what ~ means in calls, instead of $HOME
	Rules    string // folder of rule files, instead of rules.d in Home
	// Builtin leaves out the user's config and rules. It is for repairs, not for judging calls.
	Builtin bool
	Lang    string
	Profile string // for every agent, instead of the config's
}

// Call is one use of a tool. Only Tool is required.
type Call struct {
	Tool   string
	Params map[string]any // as decoded from JSON
	// Dir is where relative paths start: by default Workspace, or else the current folder.
	Dir string
	// Workspace is the agent's own folder: by default Dir.
	Workspace string

	Host  string
	Agent string
	// Conversation names what marks and plans stay on. A subagent gives its parent's.
	Conversation string
	Turn         string
	// Subagent makes the call inherit its trust and plan from the conversation.
	Subagent bool
	// Job names the scheduled job that the call belongs to.
	Job string

	Trust Trust // by default Operator
	// Sender is "channel:id". The config may give it another trust.
	Sender string
	// OwnChats names the message recipients that are the owner or the current chat.
	OwnChats []string
	Asker    Asker // by default OASISAsks
}

// Decision is the answer to a call. Its JSON form is what `oasis check --json` prints.
type Decision struct {
	Class    rules.Class `json:"class,omitempty"`
	Score    rules.Score `json:"score"`
	Level    string      `json:"level"`
	Verdict  Verdict     `json:"decision"`
	Reason   Reason      `json:"reason"`
	Findings []Finding   `json:"findings"`
	// Prompt is the decision for a person to read.
	Prompt string `json:"prompt"`
	// Error is the cause if the call is refused because of a fault.
	Error string `json:"error,omitempty"`

	// View lays the prompt out in other ways.
	View render.Prompt `json:"-"`
	// Refusal tells the model why the call is blocked.
	Refusal string `json:"-"`
	// Permit is the id with which the owner can permit a call that nobody
	// could be asked about. It is for the owner, never for the model.
	Permit string `json:"-"`
	// Repeated is set if the same call already waits under that id.
	Repeated bool `json:"-"`
	// Record is the decision's id in the ledger.
	Record string `json:"-"`
	// Ticket goes to [Gate.Answer] with the owner's reply to a question.
	Ticket string `json:"-"`
}

// Gate holds the rules and settings as they were when it was opened. It is
// safe for concurrent use.
type Gate struct {
	home    string
	lang    i18n.Lang
	options Options
	config  *config.Config
	scorer  *score.Scorer

	conversations conversation.Store
	approvals     approvals.Store
	ledger        *ledger.Ledger
	// noApprovals spares Check a look-up for each call.
	noApprovals func() bool
	ownLines    func() []string
	now         func() time.Time
}

// Open loads the config and the rules. It writes nothing.
func Open(o Options) (*Gate, error) {
	home, err := config.Home(o.Home)
	if err != nil {
		return nil, err
	}
	settings, set := &config.Config{}, rules.Builtin()
	if !o.Builtin {
		if settings, err = config.Load(home); err != nil {
			return nil, err
		}
		if set, err = rules.Load(cmp.Or(o.Rules, filepath.Join(home, "rules.d"))); err != nil {
			return nil, err
		}
	}
	if o.Profile != "" {
		_, err = set.Profile(o.Profile)
	} else {
		err = settings.CheckProfiles(set)
	}
	if err != nil {
		return nil, err
	}
	// With no HOME, ~ still has to be a home folder that no call may wipe.
	machine := score.Machine{Home: cmp.Or(o.UserHome, os.Getenv("HOME"), "/root"), State: home, Files: os.DirFS("/")}
	g := &Gate{
		home: home, lang: settings.Language(o.Lang), options: o, config: settings, scorer: score.New(set, machine),
		conversations: conversation.Open(home), approvals: approvals.Open(home), ledger: ledger.Open(home), now: time.Now,
	}
	g.noApprovals, g.ownLines = sync.OnceValue(g.approvals.Empty), sync.OnceValue(g.findOwnLines)
	return g, nil
}

// Reopen returns a gate with the present rules and config: g itself if they have not changed.
func (g *Gate) Reopen() (*Gate, error) {
	fresh, err := Open(g.options)
	if err == nil && fresh.fingerprint() == g.fingerprint() {
		return g, nil
	}
	return fresh, err
}

func (g *Gate) fingerprint() string {
	return fmt.Sprintf("rules %s config %.8x", g.Rules().Hash(), g.config.Sum)
}

// Home returns the folder of the gate's state.
func (g *Gate) Home() string { return g.home }

// Lang returns the language of the gate's messages.
func (g *Gate) Lang() i18n.Lang { return g.lang }

// Rules returns the loaded ruleset.
func (g *Gate) Rules() *rules.Set { return g.scorer.Rules() }

// Profile returns the name of an agent's profile.
func (g *Gate) Profile(agent string) string {
	return cmp.Or(g.options.Profile, g.config.ProfileOf(agent))
}
