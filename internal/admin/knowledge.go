package admin

import (
	"cmp"
	"context"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/knowledge"
	"toolgate/internal/store"
)

// An AgentDocument is a text that an agent finds with platform/search_knowledge.
type AgentDocument struct {
	Name      string    `json:"name" readOnly:"true"`
	Text      string    `json:"text,omitzero" doc:"Markdown or plain text. A list leaves it out."`
	Size      int64     `json:"size" readOnly:"true" doc:"In bytes."`
	Passages  int       `json:"passages" readOnly:"true" doc:"How many parts it is searched in."`
	UpdatedAt time.Time `json:"updated_at" readOnly:"true"`
}

// DocumentsOf asks for a page of an agent's documents.
type DocumentsOf struct {
	Name string `path:"name"`
	Paging
}

// DocumentOf names one document of an agent.
type DocumentOf struct {
	Name     string `path:"name"`
	Document string `query:"document" required:"true" doc:"The document's name, such as prices.md."`
}

// A PutDocument brings the text of one document.
type PutDocument struct {
	DocumentOf
	Body AgentDocument
}

// A KnowledgeQuery is a search of an agent's documents.
type KnowledgeQuery struct {
	Name  string `path:"name"`
	Query string `query:"query" required:"true" doc:"A question or key words."`
}

// Documents lists an agent's documents, without their texts.
func (s *Service) Documents(ctx context.Context, in DocumentsOf) (Page[AgentDocument], error) {
	if err := s.permitKnowledge(ctx, in.Name); err != nil {
		return Page[AgentDocument]{}, err
	}
	stored, err := store.Get(ctx, s.DB, func(tx *store.Tx) (map[string]AgentDocument, error) { return documentsOf(tx, in.Name) })
	if err != nil {
		return Page[AgentDocument]{}, err
	}
	return pageOf(stored, in.Paging, func(d AgentDocument) (AgentDocument, error) { return d, nil })
}

// Document returns one document with its text.
func (s *Service) Document(ctx context.Context, in DocumentOf) (AgentDocument, error) {
	if err := s.permitKnowledge(ctx, in.Name); err != nil {
		return AgentDocument{}, err
	}
	return store.Get(ctx, s.DB, func(tx *store.Tx) (AgentDocument, error) {
		document, err := findDocument(tx, in)
		if err == nil {
			document.Text, err = tx.DocumentText(in.Name, in.Document)
		}
		return document, err
	})
}

// PutDocument creates or replaces a document, and returns it without its text.
func (s *Service) PutDocument(ctx context.Context, in PutDocument) (AgentDocument, error) {
	if _, err := s.PutDocuments(ctx, Put[config.Knowledge]{Name: in.Name, Body: config.Knowledge{in.Document: in.Body.Text}}); err != nil {
		return AgentDocument{}, err
	}
	return store.Get(ctx, s.DB, func(tx *store.Tx) (AgentDocument, error) { return findDocument(tx, in.DocumentOf) })
}

// PutDocuments creates or replaces all of the given documents, or else none.
func (s *Service) PutDocuments(ctx context.Context, in Put[config.Knowledge]) ([]Change, error) {
	return s.editKnowledge(ctx, in.Name, func(e *edit) error { return e.putDocuments(in.Name, in.Body) })
}

// AddDocuments is [Service.PutDocuments] for names that are all free.
func (s *Service) AddDocuments(ctx context.Context, in Put[config.Knowledge]) ([]Change, error) {
	return s.editKnowledge(ctx, in.Name, func(e *edit) error {
		stored, err := e.tx.Documents(in.Name)
		if err != nil {
			return err
		}
		for _, document := range stored {
			if _, taken := in.Body[document.Name]; taken {
				e.refuse("the agent already has a document of this name; choose another, or replace it", "agents", in.Name, "knowledge", document.Name)
			}
		}
		return e.putDocuments(in.Name, in.Body)
	})
}

// DeleteDocument removes a document, and returns it without its text.
func (s *Service) DeleteDocument(ctx context.Context, in DocumentOf) (last AgentDocument, err error) {
	_, err = s.editKnowledge(ctx, in.Name, func(e *edit) error {
		if last, err = findDocument(e.tx, in); err != nil {
			return err
		}
		return e.deleteDocument(in.Name, in.Document)
	})
	return last, err
}

// SearchKnowledge returns what the agent would find, whether or not it has the grant.
func (s *Service) SearchKnowledge(ctx context.Context, in KnowledgeQuery) (Page[knowledge.Found], error) {
	if err := s.permitKnowledge(ctx, in.Name); err != nil {
		return Page[knowledge.Found]{}, err
	}
	found, err := knowledge.Search(ctx, s.DB, in.Name, in.Query)
	return Page[knowledge.Found]{Items: found}, err
}

func (s *Service) permitKnowledge(ctx context.Context, agent string) error {
	if err := Permit(ctx, store.Admin); err != nil {
		return err
	}
	_, err := find("agent", s.Catalog.Snapshot().Permanent, agent)
	return err
}

func (s *Service) editKnowledge(ctx context.Context, agent string, do func(*edit) error) ([]Change, error) {
	e := s.newEdit(ctx, false, nil)
	err := e.commit(ctx, func() error {
		if _, err := find("agent", e.stored.Agents, agent); err != nil {
			return err
		}
		return cmp.Or(do(e), fault.Refuse(e.problems))
	})
	return e.changes, err
}

func documentsOf(tx *store.Tx, agent string) (map[string]AgentDocument, error) {
	stored, err := tx.Documents(agent)
	documents := make(map[string]AgentDocument, len(stored))
	for _, d := range stored {
		documents[d.Name] = AgentDocument{Name: d.Name, Size: d.Size, Passages: d.Passages, UpdatedAt: d.UpdatedAt}
	}
	return documents, err
}

func findDocument(tx *store.Tx, in DocumentOf) (AgentDocument, error) {
	documents, err := documentsOf(tx, in.Name)
	if err != nil {
		return AgentDocument{}, err
	}
	return find("document", documents, in.Document)
}
