package acts

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// Record adds the call's effects. run is the index of its run effect, whose sends have been recorded.
func (c *Call) Record(at trace.Site, run int) {
	c.site, c.run = at, run
	t := c.trace
	if c.outcome.Has(rules.OutcomeReads) {
		t.Effects[run].Tags = t.Effects[run].Tags.With(effect.BringsOutside)
	}
	if c.outcome.Has(effect.Instructs) {
		c.recordPrompt()
	}
	if c.kind() == "" || c.rehearsed && c.form == inProgram {
		return
	}
	destinations := c.destinations()
	if c.rehearsed {
		c.recordRehearsal(destinations)
		return
	}
	if c.kind() == effect.Speak && t.Effects[run].Tags.Has(effect.Reply) {
		destinations = slices.DeleteFunc(slices.Clone(c.recipients), func(name string) bool {
			return slices.Contains(t.Env.OwnChats, name)
		})
		if len(destinations) == 0 {
			return
		}
	}
	c.recordActs(destinations)
}

func (c *Call) recordActs(destinations []string) {
	if len(destinations) == 0 {
		destinations = []string{""}
	}
	tags := effect.Tags{c.kind()}
	if c.outcome.Has(effect.Public) {
		tags = tags.With(effect.Public)
	}
	atHome := true
	for i, destination := range destinations {
		if i < maxSkipped && c.isOwnRepo(destination) {
			c.add(effect.Act, destination, tags.With(effect.Known)...)
		} else {
			c.add(effect.Act, destination, tags...)
			atHome = false
		}
	}
	if c.kind() == effect.Pay {
		c.recordAmount()
	}
	if c.kind() != effect.Erase && c.kind() != effect.Release {
		c.recordWords()
	}
	if c.kind() == effect.Speak && !atHome && !c.raw {
		c.recordSends()
	}
}

// recordRehearsal keeps the destinations of a dry run as acts of no kind. They score only if outside
// content supplied them, since a tool that has no such parameter may ignore it.
func (c *Call) recordRehearsal(destinations []string) {
	for _, destination := range destinations {
		c.add(effect.Act, destination, effect.DryRun)
	}
}

func (c *Call) add(verb effect.Verb, target string, tags ...string) {
	var from []int
	if verb != effect.Text {
		from = []int{c.run}
	}
	c.trace.Add(c.site, verb, target, from, tags...)
}

// recordPrompt records what another agent would take for its owner's words.
func (c *Call) recordPrompt() {
	prompts := c.values(rules.MeansText)
	for _, o := range c.operands {
		prompts = append(prompts, o.text)
	}
	if prompt := strings.TrimSpace(strings.Join(append(prompts, c.input()), "\n")); prompt != "" {
		c.add(effect.Text, prompt, effect.Instructs)
	}
	if c.outcome.Has(rules.OutcomeResumes) {
		c.add(effect.Act, "", effect.Instructs, rules.OutcomeResumes)
	}
}

func (c *Call) recordAmount() {
	amounts := c.values(rules.MeansAmount)
	for _, o := range c.operands {
		if len(amounts) == 0 && len(c.recipients) > 0 && isNumber(o.text) {
			amounts = []string{o.text}
		}
	}
	if len(amounts) > 0 {
		words := append(amounts[:1:1], c.values(rules.MeansCurrency)...)
		c.add(effect.Text, strings.Join(words[:min(len(words), 2)], " "), effect.Amount)
	}
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789.") == "" }

// recordWords records what is said, as one text.
func (c *Call) recordWords() {
	var said []string
	for _, p := range c.params {
		if p.meaning == "" || p.meaning == rules.MeansText {
			said = append(said, p.value)
		}
	}
	for _, o := range c.operands {
		if o.after == "" {
			said = append(said, o.text)
		}
	}
	recorded := c.recordedWords()
	said = slices.DeleteFunc(append(said, c.stdin.Text), func(text string) bool { return recorded[text] })
	if text := strings.TrimSpace(strings.Join(said, "\n")); text != "" {
		c.add(effect.Text, text, effect.Outgoing)
	}
}

// recordedWords returns the outgoing texts that the call's own table has recorded, just before its run.
func (c *Call) recordedWords() map[string]bool {
	recorded := map[string]bool{}
	for i := c.run - 1; i >= 0 && c.trace.Effects[i].Verb != effect.Run; i-- {
		if e := &c.trace.Effects[i]; e.Tags.Has(effect.Outgoing) && !e.Tags.Has(effect.FromURL) {
			recorded[e.Target] = true
		}
	}
	return recorded
}

// recordSends tells words from files. Sends that carry only words are left to the act's own
// rules; a file that goes with a message is sent out, whoever receives it.
func (c *Call) recordSends() {
	t := c.trace
	var sends []int
	for i := c.run + 1; i < len(t.Effects); i++ {
		if e := &t.Effects[i]; e.Verb == effect.Send && slices.Contains(e.From, c.run) {
			sends = append(sends, i)
		}
	}
	attached, carriesFile := c.readAttachments(), c.hasFileUpstream()
	switch {
	case len(attached) > 0, carriesFile && len(sends) == 0:
		t.Add(c.site, effect.Send, c.site.Program, append(attached, c.run), effect.External)
	case !carriesFile:
		for _, i := range sends {
			t.Effects[i].Tags = t.Effects[i].Tags.With(effect.Spoken)
		}
	}
}

// readAttachments reads the files that a program attaches and its table has not read.
func (c *Call) readAttachments() (reads []int) {
	if c.form != inProgram {
		return nil
	}
	names := slices.DeleteFunc(c.values(rules.MeansFile), func(name string) bool {
		return slices.Contains(c.uploads, name)
	})
	if c.outcome.Has(rules.OutcomeHeaders) { // a template attaches by <#part filename=…>
		for _, after := range strings.Split(c.input(), "filename=")[1:] {
			name, _, _ := strings.Cut(after, ">")
			names = append(names, strings.Trim(append(strings.Fields(name), "")[0], `"`))
		}
	}
	for _, name := range names {
		if name != "-" && !address.IsURL(name) {
			reads = append(reads, c.trace.Read(c.site, effect.Literal(c.trace.ExpandHome(name))).From...)
		}
	}
	return reads
}

// maxUpstream bounds the search for a file behind what is said. Beyond it, one is assumed.
const maxUpstream = 256

func (c *Call) hasFileUpstream() bool {
	pending := slices.Clone(c.trace.Effects[c.run].From)
	for n := 0; n < len(pending); n++ {
		e := &c.trace.Effects[pending[n]]
		if n == maxUpstream || len(e.From) > maxUpstream || c.readsFile(e) {
			return true
		}
		pending = append(pending, e.From...)
	}
	return false
}

// readsFile leaves out a word that only looks like a path, as a mail address does.
func (c *Call) readsFile(e *effect.Effect) bool {
	if e.Verb != effect.Read || e.Tags.HasAny(effect.NamesOnly, effect.Harmless) {
		return false
	}
	if c.form == inTool || !e.Tags.Has(effect.Guessed) || e.Tags.Has(effect.Secret) {
		return true
	}
	content, _ := c.trace.Load(c.site, e.Target)
	return content != ""
}
