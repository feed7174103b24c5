package app_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/datafolder"
	"toolgate/internal/mcptest"
	"toolgate/internal/store"
	"toolgate/internal/telegramtest"
)

// A botDesk is a desk whose approvers have a bot.
type botDesk struct {
	*desk
	telegram *telegramtest.Server
	bot      *telegramtest.Bot
}

func startBotDesk(t *testing.T, arguments bool) *botDesk {
	t.Helper()
	telegram := telegramtest.New(t) // first, so that it outlasts the gateway
	d := &botDesk{desk: startDesk(t, "", "confirm"), telegram: telegram}
	d.telegram.Limit(telegramtest.Limits{})
	d.bot = d.telegram.NewBot("clinic_bot")
	d.speak("en")
	d.apply("notify: {telegram: {token: %q, arguments: %t}}", d.bot.Token, arguments)
	d.bot.AwaitPoll()
	return d
}

func (d *botDesk) speak(language string) {
	d.t.Helper()
	d.apply("settings: {language: %s, telegram: {url: %q}}", language, d.telegram.URL)
}

// code makes the user NAME@example.com if there is none, and returns a code of theirs.
func (d *botDesk) code(name string, role store.Role) string {
	d.t.Helper()
	user := store.User{ID: "user_" + name, Email: name + "@example.com", Role: role, CreatedAt: time.Now()}
	must(d.t, d.Admin.DB.Write(d.t.Context(), func(tx *store.Tx) error { return tx.PutUser(user) }))
	made, err := d.Admin.NewTelegramCode(admin.AsUser(d.t.Context(), user), struct{}{})
	must(d.t, err)
	return made.Code
}

func (d *botDesk) approver(name string, role store.Role, chat int64) *telegramtest.Chat {
	d.t.Helper()
	person := d.bot.Person(chat, name, "en")
	person.Say("/start " + d.code(name, role))
	contains(d.t, person.Next().Text, "linked to "+name+"@example.com")
	return person
}

// ended waits until a message says the text, and checks that it has lost its buttons.
func (d *botDesk) ended(person *telegramtest.Chat, m telegramtest.Message, text string) {
	d.t.Helper()
	for !strings.Contains(m.Text, text) {
		m = person.Edited(m)
	}
	equal(d.t, "the buttons of "+m.Text, m.Buttons, nil)
}

func (d *botDesk) actors(action string) (actors []string) {
	d.t.Helper()
	for _, entry := range itemsOf[admin.Entry](d.gateway, "GET /audit?action="+action) {
		actors = append(actors, entry.Actor)
	}
	return actors
}

// unsent counts the notices in the queue of the one approver.
func (d *botDesk) unsent() int {
	d.t.Helper()
	queue, err := store.Get(d.t.Context(), d.Admin.DB, func(tx *store.Tx) ([]store.Notice, error) {
		linked, err := tx.Approvers(d.bot.ID)
		if err != nil {
			return nil, err
		}
		return tx.Notices(linked[0].ID, time.Now(), 100)
	})
	must(d.t, err)
	return len(queue)
}

func labels(m telegramtest.Message) (all []string) {
	for _, button := range m.Buttons {
		all = append(all, button.Label)
	}
	return all
}

func TestAPressDecidesOnceAndOnlyForItsOwnPerson(t *testing.T) {
	d := startBotDesk(t, false)
	desk, boss, blocker := d.approver("desk", store.Operator, 1<<40), d.approver("boss", store.Owner, 2), d.approver("away", store.Admin, 3)
	blocker.Block()
	id := d.ask(`{"time":"10:00"}`)
	mine, theirs := desk.Next(), boss.Next()
	contains(t, mine.Text, "Reception asks for approval\nBook a visit\nCrm", "data is not sent to Telegram", "https://gate.example.com/approvals/"+id)
	lacks(t, mine.Text+mine.Buttons[0].Data, "10:00", "crm", "book")
	lacks(t, mine.Buttons[0].Data, id)

	approve, stranger := mine.Buttons[0].Data, d.bot.Person(4, "Stranger", "en")
	for what, press := range map[string]*telegramtest.Press{
		"by a stranger":       stranger.PressData(mine, approve),
		"by another approver": boss.PressData(theirs, approve),
		"in a group":          d.bot.Group(-5, desk).PressData(mine, approve),
		"on another message":  desk.PressData(desk.Messages()[0], approve),
		"with the call's id":  desk.PressData(mine, "approve:"+id),
		"with another verb":   desk.PressData(mine, "x"+approve),
		"with a NUL":          desk.PressData(mine, "approve:\x00"),
	} {
		equal(t, "the answer to a press "+what, press.Answer(), "This button does not work. Decide in the console.")
	}
	equal(t, "the call that waits", d.nextWaiting().ID, id)

	equal(t, "the answer", desk.Press(mine, "Approve").Answer(), "Approved by desk@example.com")
	contains(t, desk.Press(mine, "Approve").Answer(), "You have already decided")
	contains(t, boss.Press(theirs, "Reject").Answer(), "no longer waits", "Approved by desk@example.com")
	d.ended(desk, mine, "Approved by desk@example.com\nIt went through.")
	d.ended(boss, theirs, "Approved by desk@example.com\nIt went through.")
	d.ran(`{"time":"10:00"}`)

	id = d.ask(`{"time":"11:00"}`)
	mine, theirs = desk.Next(), boss.Next()
	boss.Press(theirs, "Reject")
	d.ended(desk, mine, "Rejected by boss@example.com")
	d.outcomeOf(id).want(t, "rejected")
	equal(t, "who approved, and who rejected", append(d.actors("call.approved"), d.actors("call.rejected")...), []string{"desk@example.com", "boss@example.com"})

	d.ask(`{"time":"12:00"}`)
	mine = desk.Next()
	d.manage("DELETE /users/desk@example.com", "")
	contains(t, desk.Press(mine, "Approve").Answer(), "does not work")
	equal(t, "who unlinked", d.actors("telegram.unlinked"), []string{"tester"})
	d.ran(`{"time":"10:00"}`)
}

func TestAMessageShowsAllTheArgumentsOrCannotApprove(t *testing.T) {
	d := startBotDesk(t, true)
	desk := d.approver("desk", store.Operator, 1)
	id := d.ask(`{"time":"<b>10</b>\nApproved by \u202eboss ","price":[false,{"a_b":null}],"order":12345678901234567890}`)
	m := desk.Next()
	contains(t, m.Text, "• Time: “<b>10</b>↵Approved by [U+202E]boss␣”\n• Price:\n    1. [✕ no]\n    2.\n        • A b: [no value]\n• Order: 12345678901234567890\n")
	equal(t, "the buttons", labels(m), []string{"Approve", "Reject"})
	d.rest(agentKey, "DELETE /calls/"+id, "")
	d.ended(desk, m, "The agent took it back")

	id = d.ask(fmt.Sprintf(`{"phone":"+380","time":%q}`, strings.Repeat("🕙", 2000)))
	m = desk.Next()
	contains(t, m.Text, "does not fit in a message")
	lacks(t, m.Text, "+380")
	equal(t, "the buttons", labels(m), []string{"Reject"})
	contains(t, desk.PressData(m, strings.Replace(m.Buttons[0].Data, "reject", "approve", 1)).Answer(), "only in the console")
	d.ran()
	d.approveCall(id).want(t, "ok")
	d.ended(desk, m, "Approved by tester\nIt went through.")

	d.speak("uk")
	d.ask(`{}`)
	m = desk.Next()
	equal(t, "the buttons", labels(m), []string{"Підтвердити", "Відхилити"})
	must(t, d.Admin.DB.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.DoubtWaiting("It was restored.", time.Now())
		return err
	}))
	contains(t, desk.Press(m, "Підтвердити").Answer(), "лише в консолі")
	m = desk.Edited(m)
	contains(t, m.Text, "відновлено з резервної копії")
	equal(t, "the buttons", labels(m), []string{"Відхилити"})
	_, err := d.Admin.Log.Expire(t.Context(), time.Now().AddDate(1, 0, 0))
	must(t, err)
	d.ended(desk, m, "Термін минув")
}

func TestATelegramOutageAndARestartLoseNoNoticeEditOrDecision(t *testing.T) {
	d := startBotDesk(t, false)
	desk := d.approver("desk", store.Operator, 1)
	desk.Say("/stop")
	contains(t, desk.Next().Text, "unlinked")
	desk.Say(d.code("desk", store.Operator))
	contains(t, desk.Next().Text, "linked to")
	pressed, elsewhere := d.ask(`{"order":1}`), d.ask(`{"order":2}`)
	first, second := desk.Next(), desk.Next()
	d.bot.AwaitPoll()
	mcptest.Eventually(t, "both messages are on record", func() bool { return d.unsent() == 0 })

	d.telegram.Fail(telegramtest.BadGateway)
	desk.Press(first, "Approve")
	d.manage("POST /approvals/"+elsewhere+"/reject", "")
	unseen := d.ask(`{"order":3}`)
	d.bot.AwaitRequests("editMessageText", 1)
	mcptest.Eventually(t, "the bot is offline", func() bool { return d.manage("GET /notify/telegram", "").fields.Text("status") == "offline" })
	d.stop()
	d.telegram.Fail(telegramtest.None)
	d.bot.Redeliver()
	d.open()

	d.outcomeOf(pressed).want(t, "ok")
	d.ended(desk, first, "It went through.")
	d.ended(desk, second, "Rejected by tester")
	contains(t, desk.Next().Text, unseen)
	d.ran(`{"order":1}`)
	equal(t, "the messages", len(desk.Messages()), 6)
	equal(t, "who unlinked", d.actors("telegram.unlinked"), []string{"desk@example.com"})

	d.telegram.Fail(telegramtest.LostReplies)
	d.ask(`{"order":4}`)
	unacknowledged := desk.Next()
	contains(t, desk.Press(unacknowledged, "Reject").Answer(), "Rejected by desk@example.com")
	d.ended(desk, unacknowledged, "Rejected by desk@example.com")
}

func TestTheApproversBotOutlastsARestoreAndARotationButNotALostKey(t *testing.T) {
	d := startBotDesk(t, false)
	desk := d.approver("desk", store.Operator, 1)
	d.restore(d.backUp())
	_, err := datafolder.Place{Folder: d.data}.Rotate(t.Context(), "", "")
	must(t, err)
	d.open()
	d.ask("{}")
	contains(t, desk.Press(desk.Next(), "Approve").Answer(), "Approved by desk@example.com")

	d.stop()
	d.bot.AwaitNoPoll()
	must(t, os.Remove(filepath.Join(d.data, datafolder.KeyFile)))
	loss, err := datafolder.Place{Folder: d.data}.Forget(t.Context(), "", true)
	must(t, err)
	contains(t, loss.String(), "notify.telegram")
	d.open()
	equal(t, "the bot's status", d.manage("GET /notify/telegram", "").fields.Text("status"), "off")
	d.apply("notify: {telegram: {token: %q}}", d.bot.Token)
	contains(t, d.manage("GET /notify/telegram", "").Body, "desk@example.com")
}

func TestABurstOfCallsIsBoundedAndWaitsOut429(t *testing.T) {
	d := startBotDesk(t, false)
	desk, boss := d.approver("desk", store.Operator, 1), d.approver("boss", store.Admin, 2)
	d.telegram.Limit(telegramtest.Limits{Chat: telegramtest.Rate{Messages: 6, Per: time.Second}})
	for order := range 15 {
		d.ask(fmt.Sprintf(`{"order":%d}`, order))
	}
	d.setDown(true)
	told := map[*telegramtest.Chat]string{}
	for _, person := range []*telegramtest.Chat{desk, boss} {
		for range 10 {
			contains(t, person.Next().Text, "asks for approval")
		}
		contains(t, person.Next().Text, "Calls that wait now", "https://gate.example.com/approvals")
		told[person] = person.Next().Text
		contains(t, told[person], "Crm has been offline", "Tools that Reception has lost: 1")
	}
	contains(t, told[boss], "Reason:", "/tools")
	lacks(t, told[desk], "Reason:", "/tools")
	d.setDown(false)
	contains(t, desk.Next().Text, "Crm has been back online")
	_, impatient := d.bot.Throttled()
	equal(t, "the requests that came before their retry_after", impatient, 0)
}

func TestTheBotIsSetUpAndLinkedInTheConsoleAndItsTokenNeverShown(t *testing.T) {
	t.Parallel()
	d := &botDesk{desk: &desk{gateway: start(t)}, telegram: telegramtest.New(t)}
	d.telegram.Limit(telegramtest.Limits{})
	d.bot = d.telegram.NewBot("clinic_bot")
	d.speak("en")
	owner, operator := d.signIn(store.Owner), d.signIn(store.Operator)
	const form = "/settings/notices/telegram"
	operator.post("/telegram").want(http.StatusOK, "There is no bot yet")
	operator.post(form, "token", d.bot.Token).want(http.StatusForbidden)
	owner.post(form).want(http.StatusUnprocessableEntity, "none is stored")
	owner.post(form, "token", "clinic_bot").want(http.StatusUnprocessableEntity, "@BotFather")
	owner.post(form, "token", " "+d.bot.Token+"\n").want(http.StatusOK)
	owner.post(form, "arguments", "on").want(http.StatusOK)
	d.bot.AwaitPoll()
	owner.post("/settings/notices/test").want(http.StatusOK, "@clinic_bot", "Online", "nobody has linked Telegram")

	newCode := func() string {
		return regexp.MustCompile(`https://t\.me/clinic_bot\?start=([\w-]+)`).FindStringSubmatch(operator.post("/telegram").html)[1]
	}
	old, code := newCode(), newCode()
	person, guesser := d.bot.Person(1, "<Desk>", "en"), d.bot.Person(2, "Guesser", "en")
	group := d.bot.Group(-3, person)
	group.Say("/start " + code)
	guesser.Say(old, "a", "b", "c", "d", code, code)
	person.Say(strings.ToLower(strings.ReplaceAll(code, "-", " ")))
	contains(t, person.Next().Text, "linked to operator@example.com")
	var replies string
	for range 6 {
		replies += guesser.Next().Text
	}
	equal(t, "wrong codes, and warnings", []int{strings.Count(replies, "That code is wrong"), strings.Count(replies, "Too many tries")}, []int{5, 1})
	late := d.bot.Person(4, "Late", "en")
	late.Say(code)
	contains(t, late.Next().Text, "wrong, used or too old")
	equal(t, "what the group was told", group.Messages(), nil)
	equal(t, "who linked", d.actors("telegram.linked"), []string{"operator@example.com"})

	operator.get("/telegram").want(http.StatusOK, "<Desk>", "Linked")
	notices := owner.post("/settings/notices/test").want(http.StatusOK, "operator@example.com <Desk>", "operator@example.com Telegram Sent")
	contains(t, person.Next().Text, "This is a test")
	export := d.manage("GET /export", "").Body
	contains(t, export, `"telegram":{"arguments":true}`)
	stored, err := store.Get(t.Context(), d.Admin.DB, (*store.Tx).Secrets)
	must(t, err)
	_, key, _ := strings.Cut(d.bot.Token, ":")
	lacks(t, notices.html+export+d.manage("GET /audit", "").Body+d.manage("GET /notify", "").Body+d.logs.String()+string(stored.Values[len(stored.Values)-1].Value), key, code)
	equal(t, "the last sealed value", stored.Values[len(stored.Values)-1].Label, "notify.telegram")

	operator.post(form+"/unlink", "email", "owner@example.com").want(http.StatusForbidden)
	operator.post("/telegram/unlink").want(http.StatusOK, "Link Telegram")
	d.approver("desk", store.Operator, 5)
	next := d.telegram.NewBot("other_bot")
	owner.post(form, "token", next.Token)
	d.bot.AwaitNoPoll()
	next.AwaitPoll()
	owner.get("/settings/notices").want(http.StatusOK, "@other_bot", "Nobody is linked yet")
	owner.post(form + "/remove")
	next.AwaitNoPoll()
	equal(t, "the bot's status", d.manage("GET /notify/telegram", "").fields.Text("status"), "off")
}
