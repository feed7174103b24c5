package call

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// The images of one result. They are sent again with each later turn.
const (
	maxImages     = 4
	maxImageBytes = 4 << 20 // of base64, in all
)

// Parts words the outcome for a model that can be shown images: in the
// result's order, with at most limit bytes of text. It is never empty.
func (o Outcome) Parts(limit config.Size) []tool.Part {
	return o.parts(rawjson.Members(o.Result), limit, &album{maxImages, maxImageBytes})
}

func (o Outcome) parts(result rawjson.Object, limit config.Size, images *album) []tool.Part {
	parts := []tool.Part{{Text: o.Reason}}
	if o.Action != nil {
		result = result.Without("structuredContent") // a destination is not for the model
	}
	if o.Result != nil {
		parts = partsOf(result, images)
	}
	parts = slices.DeleteFunc(parts, func(p tool.Part) bool { return p.Image == nil && strings.TrimSpace(p.Text) == "" })
	switch {
	case len(parts) > 0:
		return cut(parts, limit)
	case o.Status == tool.OK:
		return []tool.Part{{Text: "The tool succeeded and returned nothing."}}
	default:
		return []tool.Part{{Text: "The tool failed and did not say why."}}
	}
}

// partsOf gives every block in order, and the structured data once. Text that
// no image separates is one part.
func partsOf(result rawjson.Object, images *album) (parts []tool.Part) {
	data := result.Get("structuredContent")
	stated := rawjson.IsAbsent(data)
	var lines strings.Builder
	joined := func() string { return strings.TrimSuffix(lines.String(), "\n") }
	for element := range rawjson.InTurn(result.Get("content")) {
		block := rawjson.Members(element)
		if image := images.take(block); image != nil {
			parts = append(parts, tool.Part{Text: joined()}, tool.Part{Image: image})
			lines.Reset()
			continue
		}
		text := blockText(block)
		stated = stated || restates(text, data)
		lines.Grow(len(text) + 1)
		lines.WriteString(text)
		lines.WriteByte('\n')
	}
	if !stated {
		lines.Write(data)
	}
	return append(parts, tool.Part{Text: joined()})
}

// cut ends the parts where their text reaches the limit, and says so.
func cut(parts []tool.Part, limit config.Size) []tool.Part {
	size := 0
	for _, p := range parts {
		size += len(p.Text)
	}
	if size <= int(limit) {
		return parts
	}
	notice := fmt.Sprintf("\n[Cut: the whole result is %d bytes, and the limit is %v. Ask for less.]", size, limit)
	last, room := 0, max(int(limit)-len(notice), 0)
	for ; len(parts[last].Text) <= room; last++ {
		room -= len(parts[last].Text)
	}
	return append(parts[:last], tool.Part{Text: tool.Clip(parts[last].Text, room) + notice})
}

// An album is the room that is left for images.
type album struct{ count, bytes int }

// take returns the block's image, if it has one that fits and that providers
// accept. They refuse a whole request for one that is broken or mislabelled.
func (a *album) take(block rawjson.Object) *tool.Image {
	if a.count == 0 {
		return nil
	}
	encoded := block.Object("resource").Text("blob")
	if block.Text("type") == "image" {
		encoded = block.Text("data")
	}
	if len(encoded) > a.bytes {
		return nil
	}
	picture, err := base64.StdEncoding.DecodeString(encoded)
	kind := http.DetectContentType(picture)
	if err != nil || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return nil
	}
	a.count, a.bytes = a.count-1, a.bytes-len(encoded)
	return &tool.Image{MIME: kind, Base64: base64.StdEncoding.EncodeToString(picture)}
}

// blockText never puts base64 in front of a model.
func blockText(block rawjson.Object) string {
	switch kind := block.Text("type"); kind {
	case "text":
		return block.Text("text")
	case "resource_link":
		return fmt.Sprintf("[link: %s %s]", block.Text("name"), block.Text("uri"))
	case "resource":
		resource := block.Object("resource")
		return cmp.Or(resource.Text("text"), fmt.Sprintf("[file: %s]", resource.Text("uri")))
	default:
		return fmt.Sprintf("[%s, not shown]", strings.TrimSpace(kind+" "+block.Text("mimeType")))
	}
}

// restates reports whether text is the data already. Servers wrap a value that
// is no object as {"result": value}, and give the bare value as text.
func restates(text string, data jsontext.Value) bool {
	if text == string(data) {
		return true
	}
	canonical := rawjson.Canonical(jsontext.Value(text))
	if wrapper := rawjson.Members(data); len(wrapper) == 1 {
		if value := wrapper[0].Value; value.Kind() == '"' && rawjson.Unquote(value) == text || rawjson.Canonical(value) == canonical {
			return true
		}
	}
	return rawjson.Canonical(data) == canonical
}
