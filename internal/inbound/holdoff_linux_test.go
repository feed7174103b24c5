package inbound

import (
	"errors"
	"io"
	"net"
	"testing"
	"time"
)

func TestAPortThatIsHeldOffKeepsItsCallersAndTakesNoMore(t *testing.T) {
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	early, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	if err := listener.HoldOff(); err != nil {
		t.Fatal(err)
	}

	_, err = (&net.Dialer{Timeout: 100 * time.Millisecond}).DialContext(t.Context(), "tcp", listener.Addr().String())
	if failure, ok := errors.AsType[net.Error](err); !ok || !failure.Timeout() {
		t.Errorf("a late caller got %v, want no answer", err)
	}

	_, _ = io.WriteString(early, "request")
	_ = early.Close()
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	if text, err := io.ReadAll(accepted); string(text) != "request" {
		t.Errorf("the early caller's request is %q, %v", text, err)
	}
}
