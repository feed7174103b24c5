package toolsts

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"toolgate/sdk/typescript"
)

const (
	embeddedNamespace = "toolgate"
	importsModule     = embeddedNamespace + ":runner/imports.ts"
)

// embeddedPlugin serves the TypeScript inside the binary: the SDK as
// "toolgate", and any of its files as "toolgate:PATH".
func embeddedPlugin() api.Plugin {
	found := func(path string) (api.OnResolveResult, error) { //nolint:unparam // esbuild sets the signature
		return api.OnResolveResult{Path: path, Namespace: embeddedNamespace}, nil
	}
	return api.Plugin{Name: "embedded", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^toolgate(:|$)`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if _, file, ok := strings.Cut(args.Path, ":"); ok {
				return found(file)
			}
			return found("src/index.ts")
		})
		build.OnResolve(api.OnResolveOptions{Filter: `^\.`, Namespace: embeddedNamespace}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return found(path.Join(path.Dir(args.Importer), args.Path))
		})
		build.OnLoad(api.OnLoadOptions{Filter: `.`, Namespace: embeddedNamespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := typescript.Files.ReadFile(args.Path)
			return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderTS}, err
		})
	}}
}

// compileRunner returns the runner's files by name.
func compileRunner() (map[string][]byte, error) {
	options := baseOptions()
	options.EntryPointsAdvanced = []api.EntryPoint{
		{InputPath: embeddedNamespace + ":runner/launcher.ts", OutputPath: "launcher"},
		{InputPath: embeddedNamespace + ":runner/worker.ts", OutputPath: "worker"},
	}
	options.Outdir = "runner"
	options.OutExtension = map[string]string{".js": ".mjs"}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("compile the runner: %w", compileError(result.Errors))
	}
	files := map[string][]byte{}
	for _, file := range result.OutputFiles {
		files[filepath.Base(file.Path)] = file.Contents
	}
	return files, nil
}
