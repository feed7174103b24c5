package ui

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"

	"toolgate/internal/door/console/words"
)

// editionField is hidden, and drawn by [Form.Problems].
const editionField = "edition"

// Edits notes how the object stands that the form shows, for [Form.CheckEdition].
// Its digest goes into the page, so the object must hold no secret.
func (f *Form) Edits(stored any) *Form {
	encoded, _ := json.Marshal(stored, json.Deterministic(true)) // it has been stored, so it encodes
	f.Values.Set(editionField, fmt.Sprintf("%x", sha256.Sum256(encoded)))
	return f
}

// CheckEdition fails a sent form whose object has changed since it was shown.
// It warns once: sent again, the form replaces that change.
func (f *Form) CheckEdition(ctx context.Context, stored any) {
	shown := f.Text(editionField)
	if f.Edits(stored); shown != "" && shown != f.Text(editionField) {
		f.Fail("", words.T(ctx, "form.stale"))
	}
}

// Continues makes a form that was built anew edit what an earlier one did.
func (f *Form) Continues(earlier *Form) *Form {
	f.Values.Set(editionField, earlier.Text(editionField))
	return f
}
