package cli

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"toolgate/internal/app"
	"toolgate/internal/inbound"
)

func TestAdvertiseIsReadAsPeopleWriteIt(t *testing.T) {
	listener, err := inbound.Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := fmt.Sprint(":", listener.Addr().(*net.TCPAddr).Port)
	for given, want := range map[string]string{
		"":                         "http://127.0.0.1" + port,
		"10.0.0.1":                 "http://10.0.0.1" + port,
		"fd00::1":                  "http://[fd00::1]" + port,
		"gate-1:9000":              "http://gate-1:9000",
		"HTTPS://gate-1:9000/":     "https://gate-1:9000",
		"http://gate-1/toolgate":   "write --advertise as",
		"gate-1:99999":             "the port of --advertise",
		"postgres://gate-1":        "write --advertise as",
		"http://gate-1:not-a-port": "write --advertise as",
	} {
		var options app.Options
		err := (&replicaFlags{"postgres://", given}).apply(&options, &ports{gateway: listener})
		if err == nil && options.Advertise.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %s", given, options.Advertise, err, want)
		}
	}
}
