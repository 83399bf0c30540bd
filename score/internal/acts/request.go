package acts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/rules"
)

// methodVerbs says what each method that changes something does to the path's last noun.
var methodVerbs = [...][2]string{{"post", "create"}, {"put", "update"}, {"patch", "update"}, {"delete", "delete"}}

// readEndpoint reads a web request, as curl or `gh api` makes it, by its method and path.
func (c *Call) readEndpoint(rest []operand) {
	fallback := c.outcome.Without(rules.OutcomeRequest)
	method, link := c.method(rest), c.endpoint(rest)
	c.outcome, c.operands, c.raw = nil, nil, true
	if host, after := address.Split(link); address.IsURL(link) {
		if !c.enterHost(address.Hosts(host)[0]) {
			return
		}
		link = after
	}
	route, query, _ := strings.Cut(link, "?")
	c.addFields(query)
	route = "/" + strings.Trim(route, "/")
	c.operands = []operand{{text: method}, {text: route}}
	if c.lookUp(); c.outcome == nil || c.outcome.Has(rules.OutcomeRequest) {
		c.outcome = c.readRoute(method, route)
	}
	if c.kind() == "" {
		c.outcome = fallback
	} else if fallback.Has(rules.OutcomeRepo) {
		c.aimAtRepoIn(route)
	}
	c.operands = nil
}

// method returns the request's method in lower case. A body makes it post.
func (c *Call) method(rest []operand) string {
	for _, p := range slices.Backward(c.params) {
		if p.meaning == rules.MeansSelector && slices.Contains([]string{"-X", "request", "method"}, p.key) {
			return strings.ToLower(p.value)
		}
	}
	if len(rest) > 1 && rest[0].text == strings.ToUpper(rest[0].text) && isName(rest[0].text) {
		return strings.ToLower(rest[0].text)
	}
	if len(c.values(rules.MeansField, rules.MeansRecipient, rules.MeansText, rules.MeansFile)) > 0 {
		return "post"
	}
	return "get"
}

func (c *Call) endpoint(rest []operand) string {
	var route string
	for _, o := range rest {
		if address.IsURL(o.text) && o.after == "" {
			return o.text
		}
		if route == "" && strings.Contains(o.text, "/") {
			route = o.text
		}
	}
	if len(rest) > 0 {
		route = cmp.Or(route, rest[len(rest)-1].text)
	}
	return cmp.Or(append(c.values(rules.MeansURL), "")[0], route)
}

// enterHost takes up the service that a host's main label names. It reports false for this machine.
func (c *Call) enterHost(host string) bool {
	labels := strings.Split(host, ".")
	c.context, c.borrowed = nil, true
	c.service = newCall(c.trace, c.form, labels[max(len(labels)-2, 0)]).service
	return c.trace.IsExternal(host)
}

// readRoute reads the end of a path as a name. Many an API calls its input a message,
// so only a request that names a recipient speaks.
func (c *Call) readRoute(method, route string) rules.Outcome {
	i := slices.IndexFunc(methodVerbs[:], func(pair [2]string) bool { return pair[0] == method })
	if i < 0 {
		return nil
	}
	segments := slices.DeleteFunc(strings.Split(route, "/"), func(segment string) bool {
		return !isName(segment) || hasDigit(segment)
	})
	if len(segments) == 0 {
		return nil
	}
	c.form = inTool
	name := rules.SplitName(strings.Join(segments[max(len(segments)-2, 0):], " "))
	outcome := c.readName(name)
	if kindOf(outcome) == "" || method == "delete" {
		last := rules.SplitName(segments[len(segments)-1])
		outcome = c.readName(append([]string{methodVerbs[i][1]}, last...))
	}
	if outcome.Has(effect.Speak) && len(c.values(rules.MeansRecipient, rules.MeansGuest)) == 0 && !c.hasEntry() {
		return nil
	}
	return outcome
}

// aimAtRepoIn takes the repository from a path such as /repos/OWNER/NAME/issues.
func (c *Call) aimAtRepoIn(route string) {
	segments := strings.Split(route, "/")
	if len(segments) < 4 || segments[1] != "repos" {
		return
	}
	c.outcome = c.outcome.With(rules.OutcomeRepo)
	if repo := segments[2] + "/" + segments[3]; repo != "{owner}/{repo}" && repo != ":owner/:repo" {
		c.params = append(c.params, param{meaning: rules.MeansRepo, value: repo})
	}
}

// addFields adds the parameters in a JSON object, or in name=value&name=value.
func (c *Call) addFields(body string) {
	if isJSON(body) {
		c.addValue("", "", body, 1)
		return
	}
	for field := range strings.SplitSeq(body, "&") {
		if name, value, ok := strings.Cut(field, "="); ok && isName(name) {
			c.addValue(name, "", address.Unescape(value), 2)
		}
	}
}
