package openclaw

import (
	"strings"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/render"
)

// undo lists the saved changes or restores one. It does not ask first: what it replaces is saved too.
func (c *chat) undo() (string, error) {
	id := strings.ToLower(strings.TrimLeft(c.word(1), "-"))
	if id == "" {
		return c.privately(c.saved)
	}
	if len(c.words) > 2 && c.word(2) != "--yes" {
		return c.usage(), nil // an option of the terminal's command, such as --diff, must not restore
	}
	restore, err := c.owner.PlanUndo(id, "")
	if err != nil {
		return "", err
	}
	replaced, err := restore.Apply()
	if err != nil {
		return "", err
	}
	lines := []string{c.lang.T("chat.restored", "id", render.Code(restore.ID))}
	if c.private {
		lines = append(lines, list(c.lang, c.lang.T("chat.restored_paths"), restore.Paths, shortPath)...)
	}
	if replaced != "" {
		lines = append(lines, c.lang.T("chat.replaced", "id", replaced))
	}
	return strings.Join(lines, "\n"), nil
}

func (c *chat) saved() (string, error) {
	saved, err := c.owner.Saved()
	if err != nil || len(saved) == 0 {
		return c.lang.T("chat.nothing_saved"), err
	}
	line := func(s gate.Saved) string {
		return s.Time.Local().Format("01-02 15:04") + " " + entry(s.ID, strings.TrimSpace(s.Tool+" "+s.Subject))
	}
	return strings.Join(list(c.lang, c.lang.T("chat.saved"), saved, line), "\n"), nil
}

func shortPath(path string) string { return render.Code(render.Excerpt(path, 100, nil)) }
