package outbound

import (
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate/internal/tool"
)

func direct(t *testing.T, options Options) Direct {
	t.Helper()
	transport, err := NewTransport(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(transport.CloseIdleConnections)
	return Direct{Transport: transport}
}

func post(t *testing.T, link Direct, address string) error {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader("{}"))
	return roundTrip(link, request)
}

func roundTrip(link Direct, request *http.Request) error {
	response, err := link.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func answer(http.ResponseWriter, *http.Request) {}

func TestDialerAsksAboutPrivateAddressesAtEachConnection(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(answer))
	defer server.Close()
	var refuse atomic.Bool
	link := direct(t, Options{RefusePrivate: refuse.Load})

	refuse.Store(true)
	for _, address := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		if err := post(t, link, address); !errors.Is(err, tool.ErrNotSent) || !strings.Contains(err.Error(), "refuse_private_addresses") {
			t.Errorf("%s: got %v, want a refusal that names the setting", address, err)
		}
	}
	refuse.Store(false)
	if err := post(t, link, server.URL); err != nil {
		t.Error(err)
	}
}

func TestPrivateCAIsTrustedOnlyWhenNamed(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(answer))
	defer server.Close()
	if err := post(t, direct(t, Options{}), server.URL); !errors.Is(err, tool.ErrNotSent) {
		t.Errorf("with no CA file: got %v, want not sent", err)
	}
	clean := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for _, content := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n")} {
		if err := post(t, direct(t, Options{CAFile: writeFile(t, content)}), server.URL); err != nil {
			t.Error(err)
		}
	}
}

func TestUnusableCAFileIsNamed(t *testing.T) {
	for _, path := range []string{writeFile(t, "not a certificate"), filepath.Join(t.TempDir(), "missing.pem")} {
		if _, err := NewTransport(Options{CAFile: path}); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error that names %s", err, path)
		}
	}
}
