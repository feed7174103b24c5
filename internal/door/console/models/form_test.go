package models

import (
	"reflect"
	"slices"
	"testing"

	"toolgate/internal/config"
)

func TestAnUntouchedFormKeepsEveryKey(t *testing.T) {
	full := config.Model{
		Title: "Ours", Provider: config.ProviderAnthropic, URL: "https://proxy.example.com", Model: "a", Credential: "key",
		Headers: map[string]string{"X-A": "1: 2"}, CA: "PEM\n", ToolCalling: new(false), ReplyTokens: 100, HistorySize: config.KiB,
	}
	specs := []config.Model{
		full,
		{Kind: config.ModelSpeech, Provider: config.ProviderOpenAI, Model: "a", Voice: "alloy", Headers: full.Headers},
		{Kind: config.ModelTranscription, Provider: config.ProviderOpenAI, Model: "a", Language: "uk", Headers: full.Headers},
	}
	for field := range reflect.TypeFor[config.Model]().Fields() {
		if !slices.ContainsFunc(specs, func(spec config.Model) bool { return !reflect.ValueOf(spec).FieldByIndex(field.Index).IsZero() }) {
			t.Fatalf("give the form, and this test, the key %s", field.Name)
		}
	}
	for _, p := range presets() {
		specs = append(specs, config.Model{Provider: p.provider, URL: p.url, Model: "a"})
	}
	for _, spec := range specs {
		if got := typed(t.Context(), formOf(spec)).Spec; !reflect.DeepEqual(got, spec) {
			t.Errorf("got %+v, want %+v", got, spec)
		}
	}
}
