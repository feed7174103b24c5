package app_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/llmtest"
	"toolgate/internal/store"
)

func TestModelsAreClosedToOperators(t *testing.T) {
	t.Parallel()
	g, p := start(t), llmtest.New(t, config.ProviderOpenAI)
	g.apply("models: {m: {provider: openai, url: %q, model: a}}", p.URL)
	operator := g.signIn(store.Operator)
	for _, path := range []string{"models", "add-model", "models/m", "models/m/delete"} {
		operator.get("/settings/" + path).want(http.StatusForbidden)
	}
	for _, path := range []string{"add-model", "models/m", "models/m/check", "models/m/delete"} {
		operator.post("/settings/"+path, "preset", "other", "url", p.URL, "model", "b").want(http.StatusForbidden)
	}
}

func TestAModelIsAddedCheckedEditedAndDeletedInTheConsole(t *testing.T) {
	t.Parallel()
	g, p := start(t), llmtest.New(t, config.ProviderOpenAI).RequireKey(modelKey)
	b := g.signIn(store.Admin)
	b.get("/settings/models").want(http.StatusOK, "No models yet")
	add := func(pairs ...string) page {
		return b.post("/settings/add-model", append(pairs, "preset", "other", "url", p.URL, "model", "Qwen3:8b", "name", "", "title", "",
			"credential", "+", "type", "bearer", "secret", modelKey, "next", "/agents")...)
	}
	for _, wrong := range [][3]string{
		{"preset", "", "Provider: choose one"},
		{"url", "", "Address: type it in"},
		{"url", p.URL + "/chat/completions", "Address: must be the base"},
		{"model", "", "Model: is needed"},
		{"name", "Not A Name", "Machine name: a name has"},
		{"secret", "Bearer " + modelKey, "Secret: must be the token alone"},
		{"headers", "\r\nX-A: 1\r\nno colon", "Extra headers: write line 3 as"},
		{"headers", "Host: a", "Extra headers: Host — this header belongs"},
		{"ca", "ca.pem", "Certificate authority: must be the text"},
		{"reply_tokens", "many", "must be a whole number"},
		{"history_size", "1B", "must be from 1KiB"},
	} {
		lacks(t, add(wrong[0], wrong[1]).want(http.StatusUnprocessableEntity, wrong[2]).html, modelKey)
	}
	redrawn := add("headers", "\n\n\nno colon") // a browser drops one more line end, before these
	equal(t, "the rows that show the bad line", redrawn.captured(`<textarea rows="(\d+)"[^>]*>\n{4}no colon<`), "4")
	b.get("/settings/credentials").want(http.StatusOK, "No credentials yet")

	lacks(t, add("title", "<b>Local</b>", "name", "local", "headers", "X-A: 1\r\n\r\nX-B: a:b", "history_size", "8KiB").want(http.StatusOK, "has been saved").text(), "Audit trail")
	add("name", "local").want(http.StatusUnprocessableEntity, "Machine name: another model has")
	add("secret", "wrong-key-0123456789").want(http.StatusOK, "Not known yet", "refused the credential") // the list, and not next
	equal(t, "the name that was made", g.modelNamed("qwen3-8b").Credential, "qwen3-8b")
	list := b.post("/settings/models/local/check").want(http.StatusOK, "It answered, and can call tools", "Can call tools")
	lacks(t, list.html, "<b>", modelKey)
	b.get("/settings/credentials").want(http.StatusOK, "Used by model local")

	contains(t, b.get("/settings/models/local").html, "X-A: 1\nX-B: a:b\n", `value="8KiB"`, `value="`+p.URL+`"`, `value="other" selected`)
	b.post("/settings/models/local", "preset", "other", "url", p.URL, "model", "a", "edition", "stale").want(http.StatusUnprocessableEntity, "Someone changed this")
	b.post("/settings/models/local", "preset", "other", "url", p.URL, "model", "a", "tool_calling", "false").want(http.StatusOK, "Cannot call tools", "Stated")
	g.apply("agents: {desk: {model: local}}")
	b.post("/settings/models/local/delete").want(http.StatusConflict, "desk")
	b.get("/settings/models/qwen3-8b/delete").want(http.StatusOK, "Delete the model qwen3-8b?")
	lacks(t, b.post("/settings/models/qwen3-8b/delete").want(http.StatusOK, "has been deleted").text(), "qwen3-8b")
}

func TestTheToolsScreenEndsWithHowManyModelsCanCallTools(t *testing.T) {
	t.Parallel()
	g, p := start(t), llmtest.New(t, config.ProviderOpenAI)
	b := g.signIn(store.Admin)
	endsWith := func(language, line string) {
		t.Helper()
		b.header.Set("Accept-Language", language)
		main, _, _ := strings.Cut(b.get("/tools").html, "</main>")
		contains(t, main[strings.LastIndex(main, "<p "):], line, `href="/settings/models"`)
	}
	endsWith("en", "0 models can call tools")
	g.apply("models: {a: &m {provider: openai, url: %q, model: a}, b: {<<: *m, tool_calling: false}}", p.URL)
	endsWith("en", "1 model of 2 can call tools.")
	endsWith("ru", "умеет 1 модель из 2.")
	g.apply("models: {c: {provider: openai, url: %q, model: a}}", p.URL)
	endsWith("en", "2 models of 3 can call tools.")
	endsWith("uk", "вміють 2 моделі з 3.")
}
