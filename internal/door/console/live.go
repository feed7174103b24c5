package console

import (
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/inbound"
)

const (
	pulseEvery = 250 * time.Millisecond
	// liveFor is how long one stream lasts. The browser then opens another,
	// which has its session checked again.
	liveFor = 50 * time.Second
)

// live streams the gateway's pulse whenever it changes. It carries no data: a
// page that is out of date fetches itself again.
func live(draining <-chan struct{}) func(*ui.Visit) error {
	return func(v *ui.Visit) error {
		stream, end := inbound.OpenStream(v.Writer), time.After(liveFor)
		for last := (admin.Pulse{}); ; {
			if pulse, _ := v.Admin.Pulse(v.Ctx); pulse != last { // anyone signed in may take it
				last = pulse
				stream.Send(func(w io.Writer) error {
					data, err := json.Marshal(pulse)
					if err == nil {
						_, err = fmt.Fprintf(w, "retry: 1000\ndata: %s\n\n", data)
					}
					return err
				})
			}
			select {
			case <-time.After(pulseEvery):
			case <-end:
				return nil
			case <-draining:
				return nil
			case <-v.Ctx.Done():
				return nil
			}
		}
	}
}
