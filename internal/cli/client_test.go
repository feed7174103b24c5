package cli

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runAgainst runs a command with TOOLGATE_URL at a stand-in for what may answer there.
func runAgainst(t *testing.T, server *httptest.Server, args ...string) (string, error) {
	t.Helper()
	t.Setenv("TOOLGATE_URL", server.URL)
	t.Setenv("TOOLGATE_KEY", "a-key")
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestWhatIsNoGatewayNeverLooksLikeSuccess(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"a page":     func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
		"a proxy":    func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) },
		"a redirect": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
	} {
		server := httptest.NewServer(handler)
		_, err := runAgainst(t, server, "server", "disable", "crm")
		server.Close()
		if err == nil || !strings.Contains(err.Error(), "TOOLGATE_URL") || strings.Contains(err.Error(), "<html>") {
			t.Errorf("%s: got %v, want a pointer to TOOLGATE_URL", name, err)
		}
	}
}

func TestListsAreReadWholeUnderAPrivateCA(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := map[string]string{"": `{"items":[{"name":"first"}],"next":"first"}`, "first": `{"items":[{"name":"second"}],"next":null}`}
		_, _ = fmt.Fprint(w, page[r.URL.Query().Get("cursor")])
	}))
	defer server.Close()
	t.Setenv("TOOLGATE_CA_FILE", "")
	if _, err := runAgainst(t, server, "agent", "list"); err == nil || !strings.Contains(err.Error(), "TOOLGATE_CA_FILE") {
		t.Errorf("without the CA: got %v, want a pointer to TOOLGATE_CA_FILE", err)
	}

	caFile := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TOOLGATE_CA_FILE", caFile)
	if out, err := runAgainst(t, server, "agent", "list"); err != nil || !strings.Contains(out, "first") || !strings.Contains(out, "second") {
		t.Errorf("with the CA: %v\n%s", err, out)
	}
}
