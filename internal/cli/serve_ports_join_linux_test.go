package cli

import (
	"crypto/tls"
	"errors"
	"net"
	"testing"
	"time"

	"toolgate/internal/inbound"
)

func TestBothPortsOfAGatewayWithTLSAreHeldOff(t *testing.T) {
	public, publicErr := inbound.Listen(t.Context(), "127.0.0.1:0")
	local, localErr := inbound.Listen(t.Context(), "127.0.0.1:0")
	if err := errors.Join(publicErr, localErr); err != nil {
		t.Fatal(err)
	}
	joint := joinListeners(public, new(tls.Config), local)
	defer joint.Close()
	if err := joint.HoldOff(); err != nil {
		t.Fatal(err)
	}
	for _, port := range []net.Listener{public, local} {
		_, err := (&net.Dialer{Timeout: 100 * time.Millisecond}).DialContext(t.Context(), "tcp", port.Addr().String())
		if failure, ok := errors.AsType[net.Error](err); !ok || !failure.Timeout() {
			t.Errorf("a late caller at %v got %v, want no answer", port.Addr(), err)
		}
	}
}
