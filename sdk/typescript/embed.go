// Package typescript carries the TypeScript that ships inside the binary.
package typescript

import "embed"

// Files holds the "toolgate" module (src), the program that serves a tools.ts
// over MCP (runner), and the file that a new project starts from (starter).
//
//go:embed src runner starter
var Files embed.FS
