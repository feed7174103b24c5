package onec

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
	"toolgate/internal/source/httpcall"
	"toolgate/internal/tool"
)

const maxMessage = 2000

// An answer is what the service's own code says of a call. It is empty in a
// reply of the platform or of the web server.
type answer struct{ success, problem, data jsontext.Value }

func readAnswer(reply httpcall.Reply) (a answer) {
	for _, member := range rawjson.Members(reply.JSON()) {
		switch strings.ToLower(member.Name) { // 1C's keys know no case
		case "успех":
			a.success = member.Value
		case "ошибка":
			a.problem = member.Value
		case "данные":
			a.data = member.Value
		}
	}
	return a
}

// given reports whether the request got as far as the service's code.
func (a answer) given() bool { return a.success != nil }

// failed is also true of an error beside an Успех that is no Boolean, such as "Нет" or 0.
func (a answer) failed() bool {
	return a.success.Kind() == 'f' || a.given() && a.success.Kind() != 't' && rawjson.Unquote(a.problem) != ""
}

// legible returns an error for a 2xx that must not pass for a success: a proxy's
// sign-in page, or JSON that is broken and so may be a failure. Plain words will do.
func legible(reply httpcall.Reply) error {
	if !reply.OK() || reply.JSON() != nil || !bytes.ContainsAny(reply.Body, "{<") {
		return nil
	}
	if rawjson.TooDeep(reply.Body) {
		return rawjson.ErrTooDeep
	}
	return fmt.Errorf("its answer is not valid JSON: %s", complaint(reply))
}

func (a answer) message() string {
	said := rawjson.Unquote(a.problem)
	if a.problem.Kind() != '"' && !rawjson.IsAbsent(a.problem) {
		said = string(a.problem)
	}
	return cmp.Or(tool.Clip(withoutCode(said), maxMessage), "The tool failed, and did not say why.")
}

func resultOf(reply httpcall.Reply) tool.Result {
	switch a := readAnswer(reply); {
	case a.failed() && !rawjson.IsAbsent(a.data):
		return httpcall.Failure(a.message() + "\n" + string(a.data))
	case a.failed():
		return httpcall.Failure(a.message())
	case !reply.OK():
		return httpcall.Failure(withoutCode(inWords(reply).Refusal()))
	default:
		return reply.Result()
	}
}

// complaint is the status and the message, whoever wrote it.
func complaint(reply httpcall.Reply) string {
	if a := readAnswer(reply); a.failed() {
		return fmt.Sprintf("HTTP %d: %s", reply.Status, a.message())
	}
	return withoutCode(inWords(reply).Complaint())
}

// inWords unwraps {"message": "…"}, with which the service tells of a failure of its own.
func inWords(reply httpcall.Reply) httpcall.Reply {
	if members := rawjson.Members(reply.JSON()); len(members) == 1 && members.Text("message") != "" {
		reply.Body, reply.MediaType = []byte(members.Text("message")), "text/plain"
	}
	return reply
}

// endedSession is how the platform tells of a session that an administrator or a restart has ended.
var endedSession = regexp.MustCompile(`(?i)сеанс (отсутствует|відсутній|(работы |роботи )?завершен)|session (is not available|(is |was )?(closed|terminated))`)

// reportsEndedSession is all there is to go by where the platform chooses the session itself.
func reportsEndedSession(reply httpcall.Reply) bool {
	return reply.Status >= http.StatusBadRequest && !readAnswer(reply).given() && endedSession.MatchString(reply.Complaint())
}

var (
	// position is a place in a module or a query: {ОбщийМодуль.Склад.Модуль(12)}: or {(3, 7)}:
	position = regexp.MustCompile(`\{[^{}\n]*\(\d+(, ?\d+)?\)\}: *`)
	// nextCause stands between an exception and the one that it wraps.
	nextCause = regexp.MustCompile(`(?i)^(по причине|з причини|через|reason|caused by):$`)
	// category is the platform's class of an error, such as [ОшибкаВоВремяВыполненияВстроенногоЯзыка].
	category = regexp.MustCompile(`^\[\pL+(, ?\pL+)*\]$`)
	// statement is the line of code that is quoted under a position.
	statement = regexp.MustCompile(`(;|\s(Тогда|Цикл|Then|Do))$|<<\?>>`)
)

// withoutCode keeps the words of an exception and of its causes, each once, and
// drops its positions, its stack and the code that it quotes.
func withoutCode(exception string) string {
	var kept []string
	opening, quoting := true, false
	for line := range strings.Lines(exception) {
		line = strings.TrimSpace(line)
		at := position.FindStringIndex(line)
		frame := at != nil && at[0] == 0 && !opening
		code := quoting && statement.MatchString(line)
		quoting = at != nil || quoting && code
		words := position.ReplaceAllString(line, "")
		switch {
		case nextCause.MatchString(line):
			opening = true
		case frame || code || words == "" || category.MatchString(line):
		case opening && strings.Contains(strings.Join(kept, "\n"), words):
			opening = false
		default:
			kept, opening = append(kept, words), false
		}
	}
	return strings.Join(kept, "\n")
}
