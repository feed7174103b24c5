// Command toolgate is the gateway, its connector and its command line.
package main

import (
	"os"

	"toolgate/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
