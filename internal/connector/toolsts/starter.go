package toolsts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"toolgate/sdk/typescript"
)

const declarations = `// Editor types for tools.ts, written by 'toolgate init'. Running the tools does not need this file.
declare module "toolgate" {
  /** Defines a tool. Export the result, and 'toolgate mcp --tools' serves it. */
  export const defineTool: DefineTool;

%s}
`

// A StarterFile is one file of a new project.
type StarterFile struct {
	Name     string
	Contents string
}

// Starter returns a tools.ts to start from, and the types that an editor needs
// for it when nothing is installed.
func Starter() ([]StarterFile, error) {
	tools, toolsErr := typescript.Files.ReadFile("starter/tools.ts")
	types, typesErr := typescript.Files.ReadFile("src/types.ts")
	if err := errors.Join(toolsErr, typesErr); err != nil {
		return nil, err
	}
	var body strings.Builder
	for line := range strings.Lines(string(types)) {
		if strings.TrimSpace(line) != "" {
			body.WriteString("  ")
		}
		body.WriteString(line)
	}
	return []StarterFile{
		{Name: "tools.ts", Contents: string(tools)},
		{Name: "toolgate.d.ts", Contents: fmt.Sprintf(declarations, body.String())},
	}, nil
}

// Create writes the file into dir. If anything there has its name, even a
// dangling link, it fails with [os.ErrExist].
func (f StarterFile) Create(dir string) error {
	path := filepath.Join(dir, f.Name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fmt.Errorf("write %s: %w", f.Name, err)
	}
	_, err = file.WriteString(f.Contents)
	if err := errors.Join(err, file.Close()); err != nil {
		// Half a file would be kept by the next try.
		return errors.Join(fmt.Errorf("write %s: %w", f.Name, err), os.Remove(path))
	}
	return nil
}
