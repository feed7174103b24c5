package toolsts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// A package is not bundled, since it may hold a native addon or read its own
// files. Left as a plain external import, it would load before all of the
// user's code, and Node would miss many of a CommonJS package's names. So three
// small modules stand in for it.
const (
	// packageFace is what the user's import gets. It imports the other two.
	packageFace = "package"
	// packageLoad awaits the real import, in its turn.
	packageLoad = "package-load"
	// packageExports is CommonJS, whose names esbuild looks up at run time.
	packageExports = "package-exports"
)

// ownLookup marks the plugin's own calls to the resolver.
type ownLookup struct{}

// packagesPlugin keeps installed packages and Bun's modules out of the bundle.
func packagesPlugin(runtime runtime) api.Plugin {
	return api.Plugin{Name: "packages", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^bun(:|$)`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if !runtime.isBun && args.Kind == api.ResolveJSImportStatement {
				return api.OnResolveResult{}, fmt.Errorf("%q exists only in Bun. Run the tools with --runtime bun", args.Path)
			}
			return api.OnResolveResult{Path: args.Path, External: true}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: `^package-`, Namespace: packageFace}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Path: args.Importer, Namespace: args.Path}, nil
		})
		build.OnResolve(api.OnResolveOptions{Filter: `.`, Namespace: "file"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return resolvePackage(build, args), nil
		})

		standIn := func(namespace, template string) {
			build.OnLoad(api.OnLoadOptions{Filter: `.`, Namespace: namespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				source := strings.NewReplacer("IMPORTS", quote(importsModule), "PATH", args.Path).Replace(template)
				return api.OnLoadResult{Contents: &source}, nil
			})
		}
		standIn(packageFace, `import "package-load"; export * from "package-exports"; export { default } from "package-exports";`)
		standIn(packageLoad, `import { loadPackage } from IMPORTS; await loadPackage(PATH);`)
		standIn(packageExports, `module.exports = require(IMPORTS).packages.get(PATH);`)
	}}
}

// resolvePackage answers for an import that the runtime must load itself. For
// any other it returns nothing, and esbuild bundles the file or reports it.
func resolvePackage(build api.PluginBuild, args api.OnResolveArgs) api.OnResolveResult {
	if args.PluginData == (ownLookup{}) {
		return api.OnResolveResult{}
	}
	found := build.Resolve(args.Path, api.ResolveOptions{
		Importer:   args.Importer,
		ResolveDir: args.ResolveDir,
		Kind:       args.Kind,
		PluginData: ownLookup{},
	})
	if len(found.Errors) > 0 || found.External {
		return api.OnResolveResult{}
	}
	extension := filepath.Ext(found.Path)
	installed := isBare(args.Path) && slices.Contains(strings.Split(filepath.ToSlash(found.Path), "/"), "node_modules")
	switch {
	case args.Kind == api.ResolveJSRequireResolve:
		return api.OnResolveResult{Path: found.Path, External: true}
	case extension != ".node" && (!installed || !slices.Contains([]string{".js", ".mjs", ".cjs"}, extension)):
		return api.OnResolveResult{}
	case args.Kind == api.ResolveJSRequireCall:
		return api.OnResolveResult{Path: found.Path, External: true}
	}
	// Quoted, the path has no extension from which esbuild would guess a format.
	return api.OnResolveResult{Path: quote(found.Path), Namespace: packageFace}
}

// isBare reports whether an import names a package rather than a path.
func isBare(specifier string) bool {
	return !strings.HasPrefix(specifier, ".") && !filepath.IsAbs(specifier)
}
