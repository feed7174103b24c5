package catalog

import (
	"cmp"
	"reflect"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/llm"
	"toolgate/internal/store"
)

// A Model is what hosted agents think with.
type Model struct {
	Name   string
	Spec   config.Model
	Client *llm.Client

	prober *prober // shared with other snapshots, for as long as only the title changes
}

// A Finding is what probes have learnt of a model.
type Finding struct {
	// CallsTools is nil until a probe can tell, and At is when one last could.
	CallsTools *bool
	At         time.Time
	// Failure is why the last probe could not tell, in words that are safe to show.
	Failure string
}

// Title returns what people call the model.
func (m *Model) Title() string { return cmp.Or(m.Spec.Title, m.Name) }

// CallsTools reports whether the model can call tools: as its spec states, or
// else as a probe has found.
func (m *Model) CallsTools() (can, known bool) {
	answer := cmp.Or(m.Spec.ToolCalling, m.Finding().CallsTools)
	return answer != nil && *answer, answer != nil
}

// loadModel reuses the client, and the probe that may be under way, if it can.
func (c *Catalog) loadModel(row store.Model, stored store.Credential, previous *Model) (*Model, error) {
	credential, err := c.unseal(stored)
	if err != nil {
		return nil, err
	}
	model, untitled := &Model{Name: row.Name, Spec: row.Spec}, row.Spec
	untitled.Title = ""
	if previous != nil && reflect.DeepEqual(previous.prober.spec, untitled) && reflect.DeepEqual(previous.prober.credential, credential) {
		model.Client, model.prober = previous.Client, previous.prober
		return model, nil
	}
	if model.Client, err = llm.New(row.Spec, credential, c.options.Transport); err != nil {
		return nil, err
	}
	model.prober = c.newProber(model, untitled, credential, row.Verdict)
	return model, nil
}
