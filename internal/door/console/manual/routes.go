// Package manual shows the pages of docs/ to admins.
package manual

import (
	"bytes"
	"io/fs"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"toolgate/docs"
	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/fault"
	"toolgate/internal/store"
)

// Routes returns the manual's pages.
func Routes() []ui.Route {
	return []ui.Route{
		{Pattern: "GET /docs", Serve: func(v *ui.Visit) error { return v.Redirect("/docs/tools-ts", "") }},
		{Pattern: "GET /docs/{page}", Serve: showPage},
	}
}

func showPage(v *ui.Visit) error {
	if err := admin.Permit(v.Ctx, store.Admin); err != nil {
		return err
	}
	name := strings.TrimSuffix(v.Request.PathValue("page"), ".md") // as the pages link to each other
	source, err := docs.Pages.ReadFile(name + ".md")
	if err != nil {
		return &fault.Error{Code: fault.NotFound}
	}
	html, err := render(source)
	if err != nil {
		return err
	}
	return v.Show(ui.Page{Title: titleOf(source)}, page(ui.Path("docs", name), contents(), html))
}

func titleOf(source []byte) string {
	heading, _, _ := bytes.Cut(source, []byte("\n"))
	return strings.TrimSpace(strings.NewReplacer("#", "", "`", "").Replace(string(heading)))
}

func contents() (links []ui.Link) {
	files, _ := fs.Glob(docs.Pages, "*.md") // the pattern is well formed
	for _, file := range files {
		source, _ := docs.Pages.ReadFile(file) // it was just listed, and is in the binary
		links = append(links, ui.Link{Label: titleOf(source), Path: ui.Path("docs", strings.TrimSuffix(file, ".md"))})
	}
	return links
}

func render(source []byte) (string, error) {
	markdown := goldmark.New(
		// The default aligns cells with inline styles, which the console forbids.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	)
	document := markdown.Parser().Parse(text.NewReader(source))
	dropUnreachable(document)
	var html bytes.Buffer
	err := markdown.Renderer().Render(&html, source, document)
	return html.String(), err
}

// dropUnreachable leaves only the words of images and of links into the
// repository, since the binary holds neither.
func dropUnreachable(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		dropUnreachable(node)
		if link, ok := node.(*ast.Link); ok && bytes.HasPrefix(link.Destination, []byte("../")) || node.Kind() == ast.KindImage {
			for node.HasChildren() {
				parent.InsertBefore(parent, node, node.FirstChild())
			}
			parent.RemoveChild(parent, node)
		}
		node = next
	}
}
