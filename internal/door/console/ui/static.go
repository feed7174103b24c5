package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"
)

//go:embed static/*.css static/*.js static/*.svg
var embedded embed.FS

// stylesheet is every static/*.css joined, in the order of their names.
const stylesheet = "console.css"

type staticFiles struct {
	content map[string][]byte
	// version is part of each address, so that browsers may keep the files for ever.
	version string
}

var statics = sync.OnceValue(func() staticFiles {
	files, hash := staticFiles{content: map[string][]byte{}}, sha256.New()
	entries, _ := fs.ReadDir(embedded, "static") // what is embedded cannot fail to be read
	for _, entry := range entries {
		name := entry.Name()
		data, _ := embedded.ReadFile("static/" + name)
		if path.Ext(name) == ".css" {
			name = stylesheet
		}
		files.content[name] = append(files.content[name], data...)
		hash.Write(data)
	}
	files.version = fmt.Sprintf("%x", hash.Sum(nil)[:6])
	return files
})

// Static returns the address of a file in static/.
func Static(name string) string { return "/static/" + statics().version + "/" + name }

// ServeStatic serves /static/{version}/{file}.
func ServeStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	data, found := statics().content[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	if r.PathValue("version") == statics().version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	// Not the system's table, which on Windows may call a script plain text.
	w.Header().Set("Content-Type", map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}[path.Ext(name)])
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
