package programs

import (
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
)

// patch records the files that an apply_patch or unified diff names.
func (c *Invocation) patch(v effect.Value) {
	c.Trace.NotePatch(v.Text)
	var (
		name  string
		added strings.Builder
		tags  []string
	)
	flush := func() {
		if name != "" && name != "/dev/null" {
			c.Trace.Write(c.Site, effect.Literal(c.Trace.ExpandHome(name)), v.WithText(added.String()), tags...)
		}
		name = ""
		added.Reset()
	}
	for line := range strings.Lines(v.Text) {
		header, file, _ := strings.Cut(strings.TrimSpace(line), ":")
		file = strings.TrimSpace(file)
		switch {
		case header == "*** Delete File":
			c.Trace.Delete(c.Site, effect.Literal(c.Trace.ExpandHome(file)))
		case header == "*** Add File" || header == "*** Move to":
			flush()
			name, tags = file, nil
		case header == "*** Update File":
			flush()
			name, tags = file, []string{effect.Exists}
		case strings.HasPrefix(line, "+++ ") && !strings.Contains(v.Text[:min(len(v.Text), 64)], "*** Begin"):
			flush()
			file, _, _ = strings.Cut(strings.TrimSpace(line[4:]), "\t")
			name, tags = strings.TrimPrefix(file, "b/"), []string{effect.Exists}
		case strings.HasPrefix(line, "+"):
			added.WriteString(line[1:])
		}
	}
	flush()
}
