package notify

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/wneessen/go-mail"

	"toolgate/internal/config"
)

// implicitTLSPort speaks TLS from the first byte.
const implicitTLSPort = 465

// An email goes to one recipient, so that a refused address stops no other.
type email struct {
	spec       config.Email
	credential config.Credential // with its password; zero for none
	to         string
	options    *Options
}

func (e email) label() Label { return Label{"email", e.to} }

func (email) gathers() bool { return true }

func (e email) send(ctx context.Context, messages []message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	snapshot := e.options.Catalog.Snapshot()
	subject, body := wordsIn(snapshot.Settings.Language).letter(messages, snapshot.Location, e.options.PublicURL)
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	letter.Subject(subject)
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.SetBodyString(mail.TypeTextPlain, body)

	client, err := e.client(ctx)
	if err = errors.Join(err, letter.From(e.spec.From), letter.To(e.to)); err == nil {
		err = client.DialAndSendWithContext(ctx, letter)
	}
	switch {
	case err == nil || letter.IsDelivered(): // a rude goodbye is no reason to send it again
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not answer within %v", e.spec.SMTP, sendTimeout)
	default:
		return fmt.Errorf("%s: %s", e.spec.SMTP, explain(err, e.secrets()...))
	}
}

// secrets returns the password, also as LOGIN and PLAIN send it.
func (e email) secrets() []string {
	if e.credential.Password == nil {
		return nil
	}
	password, encode := *e.credential.Password, base64.StdEncoding.EncodeToString
	return []string{password, encode([]byte(password)), encode([]byte("\x00" + e.credential.Username + "\x00" + password))}
}

// client returns one whose connection is closed when attempt ends: the library
// watches a context only while it dials.
func (e email) client(attempt context.Context) (*mail.Client, error) {
	host, portText, _ := net.SplitHostPort(e.spec.SMTP) // config has checked it
	port, _ := strconv.Atoi(portText)
	trust := e.options.Transport.TLSClientConfig.Clone()
	trust.ServerName = host

	options := []mail.Option{
		mail.WithPort(port), mail.WithTLSConfig(trust), mail.WithTimeout(sendTimeout),
		mail.WithDialContextFunc(func(ctx context.Context, network, _ string) (net.Conn, error) {
			conn, err := e.options.Transport.DialContext(ctx, network, e.spec.SMTP)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(attempt, func() { _ = conn.Close() })
			if port == implicitTLSPort {
				return tls.Client(conn, trust), nil
			}
			return conn, nil
		}),
	}
	switch {
	case port == implicitTLSPort:
		options = append(options, mail.WithSSL())
	case config.IsLoopback(host):
		options = append(options, mail.WithTLSPolicy(mail.TLSOpportunistic))
	default:
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if password := e.credential.Password; password != nil {
		options = append(options, mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin),
			mail.WithUsername(e.credential.Username), mail.WithPassword(*password))
	}
	return mail.NewClient(host, options...)
}
