package app_test

import (
	"bufio"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"toolgate/internal/store"
)

func TestConsoleSpeaksTheBrowsersLanguageUntilSwitched(t *testing.T) {
	t.Parallel()
	b := start(t).stranger()
	b.header.Set("Accept-Language", "pl, uk-UA;q=0.9, en;q=0.5")
	contains(t, b.get("/").want(http.StatusOK, "Вхід").html, `<html lang="uk">`)
	b.post("/language", "language", "ru", "next", "/login").want(http.StatusOK, "Вход")
	b.get("/nowhere").want(http.StatusNotFound, "Такой страницы нет")
}

func TestConsoleLoadsOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	b := start(t).stranger()
	login := b.get("/login")
	contains(t, login.header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
	files := regexp.MustCompile(`"(/static/[^"#]+)`).FindAllStringSubmatch(login.html, -1)
	if len(files) < 3 {
		t.Fatalf("the page names only %v", files)
	}
	for _, file := range files {
		contains(t, b.get(file[1]).want(http.StatusOK).header.Get("Cache-Control"), "immutable")
	}
}

func TestConsoleStreamTellsOfChangesAndEndsWithTheDrain(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find")...)})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, g.url+"/live", nil)
	must(t, err)
	response, err := g.signIn(store.Operator).client.Do(request)
	must(t, err)
	defer response.Body.Close()

	g.call("crm__find", "{}").want(t, "ok")
	lines, told := bufio.NewScanner(response.Body), false
	for !told && lines.Scan() {
		told = strings.Contains(lines.Text(), `"calls":2`) // running, and then ok
	}
	equal(t, "the call was told of", told, true)
	g.stop()
	for lines.Scan() {
		continue
	}
	must(t, lines.Err())
}
