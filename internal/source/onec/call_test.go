package onec_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"toolgate/internal/onectest"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

func marked(t *testing.T, err error, marks ...error) {
	t.Helper()
	for _, mark := range marks {
		if !errors.Is(err, mark) {
			t.Errorf("the error %v is not marked %q", err, mark)
		}
	}
}

func TestAFailureIsAToolErrorUnderAnyStatus(t *testing.T) {
	for _, status := range []int{200, 202, 400, 401, 404, 406, 500} {
		r := start(t, onectest.Quirks{Manual: true, Call: onectest.Reply(status, "", "\uFEFF"+`{"Успех": false, "Ошибка": "Нет товара"}`)})
		result := r.call()
		equal(t, http.StatusText(status), []any{result.IsError, textOf(result), len(r.base.Counts().Calls)}, []any{true, "Нет товара", 1})
		must(t, r.Probe(t.Context()))
	}
}

func TestAFailureSaysWhatItCan(t *testing.T) {
	for body, want := range map[string]string{
		`{"успех":false,"ОШИБКА":"Нет"}`:                  "Нет",
		`{"Успех":false}`:                                 "The tool failed, and did not say why.",
		`{"Успех":"Нет","Ошибка":"Занято"}`:               "Занято",
		`{"Успех":false,"Ошибка":{"Код":7}}`:              `{"Код":7}`,
		`{"Успех":false,"Ошибка":"Занято","Данные":[11]}`: "Занято\n[11]",
	} {
		equal(t, body, textOf(start(t, onectest.Quirks{Call: onectest.Reply(200, "", body)}).call()), want)
	}
}

func TestAModelGetsTheMessageAndNoCode(t *testing.T) {
	for exception, want := range map[string]string{
		"{ОбщийМодуль.Склад.Модуль(12)}: Нет товара":                        "Нет товара",
		"{Шлюз ОбщийМодуль.Склад.Модуль(12,5)}: {(3)}: Нет товара":          "Нет товара",
		"{<Неизвестный модуль>(1)}: Не хватает:\r\nНоутбук (2)\r\nМышь {1}": "Не хватает:\nНоутбук (2)\nМышь {1}",
		"Деление на 0\n{ОбщийМодуль.Склад.Модуль(5)}:А = 1 / 0;\n{HTTPСервис.Шлюз.Модуль(9)}:Вызвать()\n\nпо причине:\nДеление на 0\n[ОшибкаВоВремяВыполненияВстроенногоЯзыка]": "Деление на 0",
		"{Документ.Заказ.МодульОбъекта(7)}: Ошибка записи\n\tЗаказ.Записать();\nпо причине:\n{(2, 1)}: Нет таблицы\n<<?>>Справочник.Тайна":                                      "Ошибка записи\nНет таблицы",
	} {
		quoted := string(rawjson.Quote(exception))
		own := start(t, onectest.Quirks{Call: onectest.Reply(200, "", `{"Успех":false,"Ошибка":`+quoted+"}")}).call()
		equal(t, "the tool's own error", textOf(own), want)
		for form, answer := range map[string]http.HandlerFunc{
			"XML":   func(w http.ResponseWriter, _ *http.Request) { onectest.Exception(w, 409, exception) },
			"OData": onectest.Reply(409, "application/json", `{"odata.error":{"code":"-1","message":{"lang":"ru","value":`+quoted+"}}}"),
			"ours":  onectest.Reply(409, "application/json", `{"message":`+quoted+"}"),
			"text":  onectest.Reply(409, "", exception),
		} {
			result := start(t, onectest.Quirks{Call: answer}).call()
			equal(t, form, []any{result.IsError, textOf(result)}, []any{true, "The server answered HTTP 409 Conflict: " + want})
		}
	}
}

func TestAPageIsReadInItsCharsetAndNotPassedOn(t *testing.T) {
	page := onectest.Reply(500, "text/html; charset=windows-1251", "<html><title>\xd1\xea\xeb\xe0\xe4</title><body>C:\\inetpub</body></html>")
	result := start(t, onectest.Quirks{Call: page}).call()
	if text := textOf(result); !result.IsError || !strings.Contains(text, "500 Internal Server Error: Склад\n") || strings.Contains(text, "inetpub") {
		t.Errorf("got %s", result.JSON)
	}
}

func TestASuccessNeedNotBeJSON(t *testing.T) {
	for _, answer := range []http.HandlerFunc{onectest.Reply(204, "", ""), onectest.Reply(200, "", "Принято")} {
		if result := start(t, onectest.Quirks{Call: answer}).call(); result.IsError || textOf(result) == "" {
			t.Errorf("got %s", result.JSON)
		}
	}
}

func TestAPageOrBrokenJSONIsNoSuccess(t *testing.T) {
	for _, body := range []string{"<html><title>Вход</title></html>", `{"Успех":false,"Ошибка":"Нет`, `{"Успех":false,"Данные":1,5}`} {
		r := start(t, onectest.Quirks{Call: onectest.Reply(200, "", body), Job: onectest.Reply(200, "", body)})
		_, err := r.try("Создать заказ")
		fails(t, err, "not valid JSON")
		_, done, pollErr := r.Poll(t.Context(), "Печать", "7")
		fails(t, pollErr, "not valid JSON")
		equal(t, "unsent, done, lost", []bool{errors.Is(err, tool.ErrNotSent), done, errors.Is(pollErr, tool.ErrJobLost)}, []bool{false, false, false})
	}
}

func TestAnAnswerNestedTooDeepNamesTheLimit(t *testing.T) {
	body := `{"Успех":true,"Данные":` + strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000) + "}"
	_, err := start(t, onectest.Quirks{Call: onectest.Reply(200, "", body)}).try("Создать заказ")
	fails(t, err, "limit of 10000 levels")
}

func TestAJobIsFollowedToItsResult(t *testing.T) {
	r := start(t, onectest.Quirks{Windows: true, Manual: true})
	started, err := r.try("Печать")
	must(t, err)
	_, done, err := r.Poll(t.Context(), "Печать", started.Job.ID)
	must(t, err)
	equal(t, "done at first", done, false)
	r.base.Expire()
	result, done, err := r.Poll(t.Context(), "Печать", started.Job.ID)
	must(t, err)
	equal(t, "the end", []any{done, textOf(result)}, []any{true, `{"Успех":true,"Данные":"Готово: Задание 7"}`})
}

func TestAJobNeedsAnIDThatStaysInItsPath(t *testing.T) {
	for body, want := range map[string]string{`{"job":17}`: "17", `{"job":".."}`: "", `{"job":"a/../../b"}`: "", `{"job":""}`: "", "": ""} {
		result, err := start(t, onectest.Quirks{Call: onectest.Reply(202, "", body)}).try("Печать")
		if want != "" {
			must(t, err)
			equal(t, "the id", result.Job.ID, want)
		} else if err == nil || errors.Is(err, tool.ErrNotSent) {
			t.Errorf("%s gave the error %v, want an unknown outcome", body, err)
		}
	}
}

func TestOnlyTheServiceEndsAJob(t *testing.T) {
	const failure = `{"Успех":false,"Ошибка":"Нет бумаги"}`
	type fate struct{ Failed, AskAgain, Lost bool }
	for name, c := range map[string]struct {
		quirks onectest.Quirks
		want   fate
	}{
		"failed":      {onectest.Quirks{Job: onectest.Reply(500, "", failure)}, fate{Failed: true}},
		"unknown":     {onectest.Quirks{Job: onectest.Reply(404, "", failure)}, fate{Lost: true}},
		"unpublished": {onectest.Quirks{Job: http.NotFound, Tools: "?"}, fate{AskAgain: true}},
		"restarting":  {onectest.Quirks{Job: onectest.Reply(503, "", "")}, fate{AskAgain: true}},
		"busy":        {onectest.Quirks{Busy: true}, fate{AskAgain: true}},
	} {
		result, done, err := start(t, c.quirks).Poll(t.Context(), "Печать", "7")
		lost := errors.Is(err, tool.ErrJobLost)
		equal(t, name, fate{done && result.IsError, err != nil && !lost, lost}, c.want)
	}
}
