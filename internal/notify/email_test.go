package notify_test

import (
	"context"
	"encoding/base64"
	"net"
	"strings"
	"testing"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/store"
)

func (r *rig) configureEmail(server, password string, to ...string) {
	r.change(func(tx *store.Tx) error {
		spec := config.Credential{Type: config.CredentialBasic, Username: "gate"}
		return tx.PutCredential(store.Credential{Name: "mail", Spec: spec, Sealed: r.box.Seal([]byte(password), "mail")})
	})
	r.configure(&config.Email{SMTP: server, Credential: "mail", From: "Toolgate <gate@clinic.test>", To: to})
}

func TestAnEmailSpeaksTheInstallationsLanguageAndTime(t *testing.T) {
	for language, want := range map[string][]string{
		"en": {"a call waits for approval", "Front Bcc: desk asks to run “Cancel a booking” (Clients).\nApprove or reject it by 3 Jan 2000 02:01 EET:", "Clients has been offline since 1 Jan 2000 02:01 EET", "has lost: 1", "has back: 1"},
		"ru": {"действие ждёт подтверждения", "до 03.01.2000 02:01 EET", "«Clients» недоступен с 01.01.2000 02:01 EET", "снова на связи"},
		"uk": {"дія чекає на підтвердження", "до 03.01.2000 02:01 EET", "«Clients» недоступний з 01.01.2000 02:01 EET", "знову на зв’язку"},
	} {
		withRig(t, func(r *rig) {
			server := r.serveMail(true)
			r.configureEmail("smtp.test:587", "password", "owner@clinic.test")
			r.change(func(tx *store.Tx) error {
				return tx.PutSettings(config.Settings{Language: language, Timezone: "Europe/Kyiv"})
			})
			r.pass(time.Minute)
			id := r.hold(1)[0]
			for _, down := range []bool{true, false} {
				r.setDown(down)
				r.pass(5 * time.Second)
			}
			letters := server.take()
			equal(r.t, len(letters), 3)
			equal(r.t, letters[0].subject, "Toolgate: "+want[0])
			equal(r.t, letters[0].header.Get("Bcc"), "")
			text := letters[0].text + letters[1].text + letters[2].text
			contains(r.t, text, append(want[1:], "\nhttps://gate.test/approvals/"+id+"\n", "its connector is gone", "https://gate.test/tools")...)
			equal(r.t, strings.Contains(text, "private") || strings.Contains(text, "%!"), false)
		})
	}
}

func TestABurstIsOneEmailForEachWorkingAddress(t *testing.T) {
	withRig(t, func(r *rig) {
		server := r.serveMail(true)
		r.users = []string{"Owner <Owner@clinic.test>", "gone@clinic.test", "owner@clinic.test"}
		r.configureEmail("smtp.test:587", "password")
		r.hold(50)
		r.pass(5 * time.Second)
		letters := server.take()
		equal(r.t, len(letters), 1)
		equal(r.t, letters[0].to, "owner@clinic.test")
		equal(r.t, letters[0].subject, "Toolgate: 50 calls wait for approval")
		contains(r.t, letters[0].text, "More calls that wait: 30\nhttps://gate.test/approvals\n")

		for range 60 {
			r.hold(1)
			r.pass(time.Second)
		}
		if sent := len(server.take()); sent < 2 || sent > 7 {
			r.t.Errorf("a minute of calls made %d emails, want 2 to 7", sent)
		}
	})
}

func TestEmailIsEncryptedOffLoopback(t *testing.T) {
	for _, c := range []struct {
		address, password    string
		offersTLS, encrypted bool
		failure              string
	}{
		{address: "smtp.test:587", offersTLS: true, encrypted: true},
		{address: "smtp.test:465", encrypted: true},
		{address: "127.0.0.1:25"},
		{address: "smtp.test:25", failure: "does not support STARTTLS"},
		{address: "other.test:587", offersTLS: true, failure: "other.test:587: "},
		{address: "smtp.test:465", password: "wrong-password", failure: "bad login"},
	} {
		withRig(t, func(r *rig) {
			server := r.serveMail(c.offersTLS)
			r.configureEmail(c.address, c.password, "owner@clinic.test")
			results, err := r.Test(r.t.Context())
			must(r.t, err)
			letters, login := server.take(), "\x00gate\x00"+c.password
			if c.failure != "" {
				contains(r.t, results[0].Error, c.failure)
				equal(r.t, strings.Contains(results[0].Error, base64.StdEncoding.EncodeToString([]byte(login))), false)
				equal(r.t, len(letters), 0)
				return
			}
			equal(r.t, results[0].Error, "")
			equal(r.t, letters[0].encrypted, c.encrypted)
			equal(r.t, letters[0].login, login)
		})
	}
}

func TestASilentMailServerDoesNotHoldUpAStop(t *testing.T) {
	withRig(t, func(r *rig) {
		r.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			conn, _ := net.Pipe()
			return conn, nil
		}
		r.configureEmail("smtp.test:587", "password", "owner@clinic.test")
		r.hold(1)
		r.pass(2 * time.Second)
		began := time.Now()
		r.stop()
		equal(r.t, time.Since(began), 0)
	})
}
