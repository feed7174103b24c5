package agents

import (
	"cmp"
	"net/http"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

// skillQuery reads from the address which skills are shown.
func (v visit) skillQuery() admin.SkillQuery {
	query := v.Request.URL.Query()
	return admin.SkillQuery{
		Agent: v.agent.Handle, Search: query.Get("q"), Granted: query.Get("granted") != "",
		Paging: admin.Paging{Limit: rowsPerPage, Cursor: query.Get("cursor")},
	}
}

// skillsPath keeps the viewer's search, and leads to the page at cursor.
func (v visit) skillsPath(cursor string) string {
	query := v.Request.URL.Query()
	return withQuery(v.path(), "q", query.Get("q"), "granted", query.Get("granted"), "cursor", cursor)
}

func (v visit) skills() error {
	query := v.skillQuery()
	page, err := v.Admin.Skills(v.Ctx, query)
	if err != nil {
		return err
	}
	return v.show(v.skillsPath(query.Cursor), http.StatusOK, skillsTab(v, query, page))
}

// byServer cuts skills, which come server by server, where the server changes.
func byServer(skills []admin.Skill) (groups [][]admin.Skill) {
	for i, skill := range skills {
		if i == 0 || skill.Server != skills[i-1].Server {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], skill)
	}
	return groups
}

// setSkill also serves the forms of other screens, which name their own page in the field back.
func (v visit) setSkill() error {
	form := v.Form("skill")
	back := ui.Local(cmp.Or(form.Text("back"), v.skillsPath(v.skillQuery().Cursor)))
	change := admin.SkillChange{ID: form.Text("skill"), Right: tool.Right(form.Text("right")), DropRules: form.Checked("drop_rules")}
	now, err := v.Admin.SetSkill(v.Ctx, admin.Put[admin.SkillChange]{Name: v.agent.Handle, Body: change})
	switch {
	case fault.Is(err, fault.Conflict):
		return v.askToDropRules(change.ID, back)
	case err != nil:
		return err
	case now.Bypassed:
		return v.Redirect(back, words.T(v.Ctx, "agents.skills.saved_bypassed"))
	case change.Right == "" && now.Right == tool.Confirm:
		return v.Redirect(back, words.T(v.Ctx, "agents.skills.proposed"))
	}
	return v.Redirect(back, words.T(v.Ctx, "agents.saved"))
}

func (v visit) askToDropRules(id, back string) error {
	found, err := v.Admin.Skills(v.Ctx, admin.SkillQuery{Agent: v.agent.Handle, ID: id, Paging: admin.Paging{Limit: 1}})
	if err != nil {
		return err
	}
	if len(found.Items) == 0 {
		return &fault.Error{Code: fault.NotFound}
	}
	return v.show(back, http.StatusOK, dropRulesQuestion(v, found.Items[0], back))
}
