package onec_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/onectest"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

func TestParametersGetLatinNamesAndAreMappedBack(t *testing.T) {
	for _, windows := range []bool{false, true} {
		r := start(t, onectest.Quirks{Windows: windows})
		listed, err := r.List(t.Context())
		must(t, err)
		stock := rawjson.Members(listed[0].JSON)
		equal(t, "the alias", stock.Object("_meta").Text(tool.MetaAlias), "get_stock")
		equal(t, "read-only", stock.Object("annotations").True("readOnlyHint"), true)
		equal(t, "required", string(stock.Object("inputSchema").Get("required")), `["product"]`)

		result, err := r.NewSession().Call(t.Context(), tool.Call{
			Name: listed[0].Name, InputSchema: stock.Get("inputSchema"), Arguments: jsontext.Value(`{"product":"0001-01-01T00:00:00","Sklad":9007199254740993}`),
		})
		must(t, err)
		equal(t, "the echo", textOf(result),
			`{"Успех":true,"Данные":{"tool":"Получить остаток","parameters":{"Товар":"0001-01-01T00:00:00","Склад":9007199254740993}}}`)
	}
}

func TestABadToolIsWithheldAndHarmsNoOther(t *testing.T) {
	for entry, reason := range map[string]string{
		`{"name":"Т","read_only":"Да"}`:                                                                          `its entry in the list has a value of the wrong type at "/read_only"`,
		`{"name":"Т","parameters":[7]}`:                                                                          `its entry in the list has a value of the wrong type at "/parameters/0"`,
		`{"name":"Т","parameters":[{"alias":"a"}]}`:                                                              "its parameter number 1 has no name",
		`{"name":"Т","parameters":[{"name":"Код"},{"name":"код"}]}`:                                              `two of its parameters are named "код"`,
		`{"name":"Т","parameters":[{"name":"Код","type":"Ссылка"}]}`:                                             `its parameter "Код" has the type "Ссылка"; use string, number, integer or boolean`,
		`{"name":"Т","parameters":[{"name":"Kod","alias":"a"},{"name":"Код"}]}`:                                  `the alias of its parameter "Код" is the name of another; choose a different alias`,
		`{"name":"Т"},{"name":"Т"},{"name":"Т"}`:                                                                 "another tool has the same name, so a call could run either; rename one in 1C",
		`{"name":"Т","alias":null,"description":null,"parameters":null,"more":[]}`:                               "",
		`{"name":"Т","parameters":[{"name":"А","alias":"я"},{"name":"Б","alias":"b"},{"name":"В","alias":"b"}]}`: "",
	} {
		listed, err := start(t, onectest.Quirks{Tools: "[" + entry + `,{"name":"Хороший"}]`}).List(t.Context())
		must(t, err)
		var reasons []string
		for _, definition := range listed {
			reasons = append(reasons, rawjson.Members(definition.JSON).Object("_meta").Text(tool.MetaWithheld))
		}
		equal(t, entry, reasons, []string{reason, ""})
	}
}

func TestAListIsBounded(t *testing.T) {
	_, err := start(t, onectest.Quirks{Tools: "[" + strings.Repeat("{},", 10_000) + "{}]"}).List(t.Context())
	fails(t, err, "tools_per_server limit of 10000")
}

func TestWhatIsNotTheServiceSaysWhereToLook(t *testing.T) {
	fails(t, start(t, onectest.Quirks{Tools: "<html>"}).Probe(t.Context()), `is not {"tools"`)
	fails(t, startAt(t, onectest.Quirks{}, &url.URL{Scheme: "http", Host: "1c.test", Path: "/other"}, false).Probe(t.Context()), "is published")
}

func TestTheWrongCaseNamesTheRightAddress(t *testing.T) {
	wrong := &url.URL{Scheme: "http", Host: "1c.test", Path: strings.ToLower(onectest.Path)}
	r := startAt(t, onectest.Quirks{}, wrong, false)
	fails(t, r.Probe(t.Context()), "change its url to http://1c.test/Торговля/hs/toolgate")
	_, err := r.try("Создать заказ")
	marked(t, err, tool.ErrNotSent)
	equal(t, "requests", r.base.Counts().Requests, 2)
	fails(t, startAt(t, onectest.Quirks{}, wrong, true).Probe(t.Context()), "change the --to of its connector to /Торговля/hs/toolgate")
}
