package notify_test

import (
	"testing"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/store"
)

func TestAnOutageIsToldOnceAcrossARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		r.configure(nil, "ops")
		r.pass(time.Minute)
		r.setDown(true)
		r.pass(3 * time.Second)
		equal(r.t, string(r.want("ops", store.ServerOffline)[0].body.Get("data")),
			`{"server":"crm","server_title":"Clients","reason":"its connector is gone","since":"2000-01-01T00:01:00Z",`+
				`"agents":[{"agent":"desk","agent_title":"Front\r\nBcc: desk","tools":1}],"link":"https://gate.test/tools"}`)

		r.restart()
		r.pass(time.Minute)
		r.want("ops")
		r.setDown(false)
		r.pass(time.Second)
		r.restart()
		r.pass(time.Minute)
		r.want("ops", store.ServerReturned)
	})
}

func TestWhatIsNoOutageIsNotTold(t *testing.T) {
	for name, happen := range map[string]func(*rig){
		"a blip": func(r *rig) {
			r.setDown(true)
			r.pass(1500 * time.Millisecond)
			r.setDown(false)
		},
		"a disabled server": func(r *rig) {
			r.setDown(true)
			r.pass(time.Second)
			r.change(func(tx *store.Tx) error { return tx.SetDisabled("crm", true) })
		},
		"a server that was never online": func(r *rig) {
			r.crm.down.Store(true)
			r.change(func(tx *store.Tx) error { return tx.DeleteServers("crm") })
			r.change(func(tx *store.Tx) error { return tx.PutServer("crm", config.Server{URL: "http://crm"}) })
		},
		"a connector that redials after a start": func(r *rig) {
			r.crm.down.Store(true)
			r.restart()
			r.pass(13 * time.Second)
			r.Dialled("crm")
			r.pass(time.Second)
			r.setDown(false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.configure(nil, "ops")
				r.pass(time.Minute)
				happen(r)
				r.pass(time.Minute)
				r.want("ops")
			})
		})
	}
}

func TestAStartExcusesOnlyAConnectorThatHasNotComeYet(t *testing.T) {
	withRig(t, func(r *rig) {
		r.configure(nil, "ops")
		r.Dialled("crm")
		r.pass(time.Millisecond)
		r.setDown(true)
		r.pass(3 * time.Second)
		r.setDown(false)
		r.pass(time.Second)
		r.want("ops", store.ServerOffline, store.ServerReturned)

		r.crm.down.Store(true)
		r.restart()
		r.pass(16 * time.Second)
		r.want("ops", store.ServerOffline)
	})
}
