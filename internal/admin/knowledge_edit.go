package admin

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/knowledge"
)

// applyKnowledge treats each document as an object of its own, since people add
// some in the console to an agent that a file describes. One that is not named
// is deleted only by a prune, and only if its agent has the key knowledge.
func (e *edit) applyKnowledge(agents map[string]config.Agent, prune bool) error {
	return inOrder(agents, func(agent string, spec config.Agent) error {
		if spec.Knowledge == nil {
			return nil
		}
		stored, err := e.tx.Documents(agent)
		if err != nil {
			return err
		}
		for _, document := range stored {
			switch _, named := spec.Knowledge[document.Name]; {
			case named:
			case prune:
				if err := e.deleteDocument(agent, document.Name); err != nil {
					return err
				}
			case e.whole:
				e.warn(fmt.Sprintf("the document %q is not named here, and the agent still finds it; --prune deletes it", document.Name), "agents", agent, "knowledge")
			}
		}
		return e.putDocuments(agent, spec.Knowledge)
	})
}

// pruneAgent removes an agent, and tells of each document that goes with it.
func (e *edit) pruneAgent(agent string) error {
	stored, err := e.tx.Documents(agent)
	for _, document := range stored {
		err = errors.Join(err, e.deleteDocument(agent, document.Name))
	}
	return errors.Join(err, e.tx.DeleteAgent(agent))
}

func (e *edit) putDocuments(agent string, given config.Knowledge) error {
	settings, err := e.tx.Settings()
	if err != nil {
		return err
	}
	stored, err := documentsOf(e.tx, agent)
	if err != nil {
		return err
	}
	limits := settings.Limits.WithDefaults()
	texts := e.checkDocuments(agent, given, stored, limits)
	if len(e.problems) > 0 {
		return nil
	}

	had, kept := 0, 0
	for name, document := range stored {
		if had += document.Passages; texts[name] == "" {
			kept += document.Passages
		}
	}
	room := max(limits.PassagesPerAgent, had) - kept
	err = inOrder(texts, func(name, text string) error {
		passages, err := e.putDocument(agent, name, text, stored[name], room)
		room -= passages
		return err
	})
	if room < 0 {
		e.refuse(fmt.Sprintf("the documents would be over the passages_per_agent limit of %d; use fewer headings, or raise the limit", limits.PassagesPerAgent), "agents", agent, "knowledge")
	}
	return err
}

// putDocument returns how many passages the text has, and stores it if there is room for them.
func (e *edit) putDocument(agent, name, text string, stored AgentDocument, room int) (int, error) {
	before, err := e.tx.DocumentText(agent, name)
	if err != nil {
		return 0, err
	}
	passages := stored.Passages
	if text != before {
		outline := knowledge.Split(name, text)
		if passages = outline.Len(); passages > room {
			return passages, nil
		}
		err = e.tx.PutDocument(agent, name, text, outline.Index(), time.Now())
	}
	return passages, errors.Join(err, e.note("document", agent+"/"+name, before != "", digestOf(before), digestOf(text), false))
}

// checkDocuments returns the texts as they will be stored. What a lowered limit
// has overtaken can still be saved, but not grow.
func (e *edit) checkDocuments(agent string, given config.Knowledge, stored map[string]AgentDocument, limits config.Limits) config.Knowledge {
	texts, count := config.Knowledge{}, len(stored)
	var had, added config.Size
	for _, document := range stored {
		had += config.Size(document.Size)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		text, err := config.DocumentText([]byte(given[name]))
		size, before := config.Size(len(text)), config.Size(stored[name].Size)
		if size > max(limits.DocumentSize, before) {
			err = fmt.Errorf("it is over the document_size limit of %s; split it, or raise the limit", limits.DocumentSize)
		}
		if err := cmp.Or(config.CheckDocumentName(name), err); err != nil {
			e.refuse(err.Error(), "agents", agent, "knowledge", name)
			continue
		}
		if texts[name], added = text, added+size-before; before == 0 {
			count++
		}
	}
	if count > max(limits.DocumentsPerAgent, len(stored)) {
		e.refuse(fmt.Sprintf("the agent would be over the documents_per_agent limit of %d; join or delete some, or raise the limit", limits.DocumentsPerAgent), "agents", agent, "knowledge")
	}
	if had+added > max(limits.KnowledgeSize, had) {
		e.refuse(fmt.Sprintf("the documents would be over the knowledge_size limit of %s; delete some, or raise the limit", limits.KnowledgeSize), "agents", agent, "knowledge")
	}
	return texts
}

func (e *edit) deleteDocument(agent, name string) error {
	subject := agent + "/" + name
	e.changes = append(e.changes, Change{Kind: "document", Name: subject, Action: Deleted})
	return errors.Join(e.tx.DeleteDocument(agent, name), e.tx.Audit(e.actor, "document."+Deleted, subject, ""))
}

// A digest stands for a text in a diff, which the audit trail keeps long after the document has gone.
type digest struct {
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

func digestOf(text string) digest {
	return digest{len(text), fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}
}
