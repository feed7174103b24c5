package toolsts

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"toolgate/internal/rawjson"
)

// maxErrors keeps the first error, which usually causes the rest, on screen.
const maxErrors = 10

// A compiler bundles the user's own files into one ES module, whose export
// "tools" is the entry file's exports. Installed packages stay where they are.
type compiler struct {
	entry   string
	runtime runtime
}

func (c compiler) compile() ([]byte, error) {
	return c.bundleOf(api.Build(c.options()))
}

func (c compiler) options() api.BuildOptions {
	dir := filepath.Dir(c.entry)
	options := baseOptions()
	options.AbsWorkingDir = dir
	options.Stdin = &api.StdinOptions{Contents: "export * as tools from " + quote(c.entry), ResolveDir: dir}
	options.Banner = map[string]string{
		"js": `const require = (await import("node:module")).createRequire(` + quote(c.entry) + `);`,
	}
	options.Inject = []string{importsModule}

	// Nothing is written to Outfile; the map's paths are relative to it.
	options.Outfile = filepath.Join(dir, "toolgate-bundle.mjs")
	options.Sourcemap = api.SourceMapInline
	options.SourcesContent = api.SourcesContentExclude
	options.SourceRoot = fileURL(dir) + "/"

	// Pick the file of a package that the runtime itself would pick.
	options.MainFields = []string{"main", "module"}
	options.Conditions = []string{"node-addons"}
	if c.runtime.isBun {
		options.Conditions = append(options.Conditions, "bun")
	}
	options.Plugins = append(options.Plugins, packagesPlugin(c.runtime), locationPlugin())
	return options
}

func baseOptions() api.BuildOptions {
	return api.BuildOptions{
		Bundle:   true,
		Platform: api.PlatformNode,
		Format:   api.FormatESModule,
		Engines:  []api.Engine{{Name: api.EngineNode, Version: "20"}},
		AbsPaths: api.LogAbsPath,
		Plugins:  []api.Plugin{embeddedPlugin()},
	}
}

func (c compiler) bundleOf(result api.BuildResult) ([]byte, error) {
	if len(result.Errors) == 0 {
		// An imported style sheet would come second.
		return result.OutputFiles[0].Contents, nil
	}
	// The location plugin rewrites files, so errors are in their true places
	// only without it.
	options := c.options()
	options.Plugins = slices.DeleteFunc(options.Plugins, func(p api.Plugin) bool { return p.Name == locationPluginName })
	if plain := api.Build(options); len(plain.Errors) > 0 {
		return nil, compileError(plain.Errors)
	}
	return nil, compileError(result.Errors)
}

func compileError(messages []api.Message) error {
	var lines []string
	for _, message := range messages[:min(len(messages), maxErrors)] {
		lines = append(lines, describe(message))
	}
	if more := len(messages) - maxErrors; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func describe(message api.Message) string {
	text := message.Text
	if name, ok := strings.CutPrefix(text, `Could not resolve "`); ok && isBare(name) {
		text += ". If it is a package, run 'npm install' for it in this project"
	}
	at := message.Location
	if at == nil || !filepath.IsAbs(at.File) {
		return text
	}
	// esbuild counts bytes from 0, and editors count characters from 1.
	before := strings.TrimPrefix(at.LineText[:min(at.Column, len(at.LineText))], "\uFEFF")
	return fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, utf8.RuneCountInString(before)+1, text)
}

// quote returns a JavaScript string literal.
func quote(text string) string { return string(rawjson.Quote(text)) }

func fileURL(path string) string {
	// A Windows path has no leading slash of its own.
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
