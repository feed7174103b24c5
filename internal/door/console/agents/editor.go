package agents

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

// An editor is the page of one grant.
type editor struct {
	visit
	target string
	start  admin.GrantStart
	draft  draft
	form   *ui.Form
	// drafted says that the last rule came in the address, and is not saved.
	drafted bool
	trials  map[int]admin.RuleTrial // by rule
	focus   string
}

func (v visit) target() string { return strings.TrimSpace(v.Request.URL.Query().Get("tool")) }

func (v visit) newEditor() (*editor, error) {
	start, err := v.Admin.StartGrant(v.Ctx, admin.GrantQuery{Agent: v.agent.Handle, Tool: v.target()})
	return &editor{visit: v, target: v.target(), start: start, trials: map[int]admin.RuleTrial{}}, err
}

func (e *editor) address() string { return withQuery(e.path("grant"), "tool", e.target) }

func (e *editor) coversAll() bool {
	ref, _ := tool.ParseRef(e.target)
	return ref.Name == tool.Every
}

func (v visit) openGrant() error {
	e, err := v.newEditor()
	if err != nil {
		form := ui.NewForm("new", "tool", v.target())
		if err := form.Absorb(v.Ctx, err); err != nil {
			return err
		}
		return v.showGrants(form)
	}
	e.draft = draftOf(e.start.Grant)
	asked := v.Form("")
	rule := config.Rule{When: asked.Text("when"), Then: cmp.Or(tool.Right(asked.Text("then")), tool.Allow)}
	if e.drafted = rule.When != "" && !slices.Contains(e.draft.rules, rule); e.drafted {
		e.draft.rules = append(e.draft.rules, rule)
	}
	e.form = e.draft.form().Edits(e.start.Grant)
	if i := slices.Index(e.draft.rules, rule); i >= 0 {
		if err := e.try(i); err != nil {
			return err
		}
	}
	return v.show("", e.form.Status(), grantPage(e))
}

// editGrant answers every button of the editor. Only Save changes anything.
func (v visit) editGrant() error {
	e, err := v.newEditor()
	if err != nil {
		return err
	}
	sent := v.Form("grant")
	verb, row, _ := strings.Cut(sent.Text("do"), ":")
	i, _ := strconv.Atoi(row)
	e.draft = draftIn(sent)
	e.form = e.draft.form().Continues(sent)
	switch {
	case verb == "save":
		if err = e.save(); err == nil && !e.form.Failed() {
			return v.Redirect(v.path("grants"), words.T(v.Ctx, "agents.saved"))
		}
	case verb == "try" && 0 <= i && i < len(e.draft.rules):
		e.focus, err = ruleField(i, "trial"), e.try(i)
	default:
		e.draft, e.focus = e.draft.rearranged(verb, i)
		e.form = e.draft.form().Continues(sent)
	}
	if err != nil {
		return err
	}
	return v.show(e.address(), e.form.Status(), grantPage(e))
}

func (e *editor) try(i int) error {
	rule := e.draft.rules[i]
	proposed := admin.ProposedRule{Tool: e.target, When: rule.When, Then: rule.Then}
	trial, err := e.Admin.TryRule(e.Ctx, admin.Put[admin.ProposedRule]{Name: e.agent.Handle, Body: proposed})
	switch {
	case fault.Is(err, fault.Invalid):
		e.form.Fail(ruleField(i, "when"), words.Explain(e.Ctx, fault.From(err).Message))
		return nil
	case err == nil:
		e.trials[i] = trial
	}
	return err
}

// save leaves on the form what its sender can mend. It warns once before it
// overwrites what someone else has saved meanwhile, which may be a rule that denies.
func (e *editor) save() error {
	grant := e.draft.grant(e.Ctx, e.form)
	e.form.CheckEdition(e.Ctx, e.start.Grant)
	if e.form.Failed() {
		return nil
	}
	_, err := e.Admin.PutGrant(e.Ctx, admin.Put[admin.WholeGrant]{Name: e.agent.Handle, Body: admin.WholeGrant{Tool: e.target, Grant: grant}})
	return e.draft.absorb(e.Ctx, e.form, err)
}

func (v visit) askToRemoveGrant() error {
	e, err := v.newEditor()
	if err != nil {
		return err
	}
	return v.show("", http.StatusOK, removeGrantQuestion(e))
}

func (v visit) removeGrant() error {
	if _, err := v.Admin.RemoveGrant(v.Ctx, admin.Granted{Name: v.agent.Handle, Tool: v.target()}); err != nil {
		return err
	}
	return v.Redirect(v.path("grants"), words.T(v.Ctx, "agents.grant.removed"))
}
