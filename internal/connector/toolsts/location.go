package toolsts

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/evanw/esbuild/pkg/api"
)

const locationPluginName = "location"

// locationPlugin makes import.meta, __dirname and __filename speak of the file
// in which they stand, and not of the bundle. esbuild defines names for a whole
// build, so each file that uses them gets a build of its own first.
func locationPlugin() api.Plugin {
	return api.Plugin{Name: locationPluginName, Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: `\.[cm]?[jt]sx?$`, Namespace: "file"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := os.ReadFile(args.Path)
			if err != nil || !asksItsLocation(source) {
				return api.OnLoadResult{}, err
			}
			return locate(args.Path), nil
		})
	}}
}

func asksItsLocation(source []byte) bool {
	return slices.ContainsFunc([]string{"import.meta", "__dirname", "__filename"}, func(name string) bool {
		return bytes.Contains(source, []byte(name))
	})
}

func locate(path string) api.OnLoadResult {
	dir := filepath.Dir(path)
	result := api.Build(api.BuildOptions{
		EntryPoints:   []string{path},
		AbsWorkingDir: dir,
		AbsPaths:      api.LogAbsPath,
		Platform:      api.PlatformNode,
		Outfile:       path + ".located.js", // never written
		Sourcemap:     api.SourceMapInline,
		Define:        map[string]string{"import.meta": "__toolgateMeta", "__dirname": quote(dir), "__filename": quote(path)},
		Banner:        map[string]string{"js": "var __toolgateMeta = __toolgateImportMeta(" + quote(path) + ");"},
	})
	if len(result.Errors) > 0 {
		return api.OnLoadResult{Errors: result.Errors, WatchFiles: []string{path}}
	}
	// The default loader goes by the extension, so TypeScript's rules for
	// imports still hold, such as that a type may be re-exported.
	return api.OnLoadResult{Contents: new(string(result.OutputFiles[0].Contents)), Loader: api.LoaderDefault}
}
