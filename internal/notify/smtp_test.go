package notify_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"sync"
	"time"
)

// A mailServer answers in memory whatever address the rig dials.
type mailServer struct {
	offersTLS bool
	tls       *tls.Config

	mu      sync.Mutex
	letters []letter
}

type letter struct {
	to, login, subject, text string
	encrypted                bool
	header                   mail.Header
}

// serveMail starts a server whose certificate, for smtp.test, the rig trusts.
func (r *rig) serveMail(offersTLS bool) *mailServer {
	public, private, err := ed25519.GenerateKey(nil)
	must(r.t, err)
	template := &x509.Certificate{DNSNames: []string{"smtp.test"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(r.t, err)
	certificate, err := x509.ParseCertificate(der)
	must(r.t, err)
	r.transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	r.transport.TLSClientConfig.RootCAs.AddCert(certificate)

	s := &mailServer{offersTLS: offersTLS, tls: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}}
	r.transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) {
		client, server := net.Pipe()
		go s.serve(server, strings.HasSuffix(address, ":465"))
		return client, nil
	}
	return s
}

func (s *mailServer) serve(conn net.Conn, implicitTLS bool) {
	defer conn.Close()
	current, wire := letter{encrypted: implicitTLS}, textproto.NewConn(conn)
	if implicitTLS {
		wire = textproto.NewConn(tls.Server(conn, s.tls))
	}
	for reply := "220 ready"; wire.PrintfLine("%s", reply) == nil; {
		line, _ := wire.ReadLine()
		verb, rest, _ := strings.Cut(line, " ")
		switch reply = "250 ok"; verb {
		case "EHLO":
			if reply = "250-hello\r\n250 AUTH PLAIN"; s.offersTLS {
				reply = "250-hello\r\n250-STARTTLS\r\n250 AUTH PLAIN"
			}
		case "STARTTLS":
			_ = wire.PrintfLine("220 go on")
			wire, current.encrypted = textproto.NewConn(tls.Server(conn, s.tls)), true
			_, _ = wire.ReadLine() // the second EHLO
			reply = "250-hello\r\n250 AUTH PLAIN"
		case "AUTH":
			login, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(rest, "PLAIN "))
			if current.login, reply = string(login), "235 welcome"; strings.Contains(current.login, "wrong") {
				reply = "535 bad login " + rest
			}
		case "RCPT":
			if current.to = strings.Trim(strings.TrimPrefix(rest, "TO:"), "<>"); strings.HasPrefix(current.to, "gone") {
				reply = "550 no such user"
			}
		case "DATA":
			_ = wire.PrintfLine("354 go on")
			data, _ := wire.ReadDotBytes()
			s.keep(current, data)
		case "QUIT":
			return // rudely
		}
	}
}

func (s *mailServer) keep(l letter, data []byte) {
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return
	}
	text, _ := io.ReadAll(quotedprintable.NewReader(message.Body))
	l.subject, _ = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	l.header, l.text = message.Header, string(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.letters = append(s.letters, l)
}

func (s *mailServer) take() (letters []letter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	letters, s.letters = s.letters, nil
	return letters
}
