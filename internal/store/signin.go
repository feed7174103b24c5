package store

import (
	"strings"
)

const signInPrefix, signInSuffix = "servers.", ".sign_in"

// SignInLabel is what a server's sign-in is sealed under.
func SignInLabel(server string) string { return signInPrefix + server + signInSuffix }

// SignIn returns the sealed sign-in that a server has with its present credential, or nil.
func (tx *Tx) SignIn(server string) ([]byte, error) {
	return scalar[[]byte](tx, `SELECT i.secret FROM sign_ins i
		JOIN servers s ON s.name = i.server AND s.credential = i.credential WHERE i.server = $1`, server)
}

// PutSignIn replaces what [Tx.SignIn] reads. It does nothing if the server or its credential has gone.
func (tx *Tx) PutSignIn(server string, sealed []byte) error {
	return tx.exec(`INSERT INTO sign_ins (server, credential, secret)
		SELECT name, credential, $2 FROM servers WHERE name = $1 AND credential IS NOT NULL
		ON CONFLICT (server) DO UPDATE SET credential = excluded.credential, secret = excluded.secret`, server, sealed)
}

// DeleteSignIn forgets a server's sign-in.
func (tx *Tx) DeleteSignIn(server string) error {
	return tx.exec(`DELETE FROM sign_ins WHERE server = $1`, server)
}

func (tx *Tx) sealedSignIns() ([]Sealed, error) {
	if lacks, err := tx.lacksTable("sign_ins"); lacks {
		return nil, err
	}
	all, err := list(tx, func(s *Sealed) []any { return []any{&s.Label, &s.Value} }, `SELECT server, secret FROM sign_ins ORDER BY server`)
	for i := range all {
		all[i].Kind, all[i].Label = SealedSignIn, SignInLabel(all[i].Label)
	}
	return all, err
}

func (tx *Tx) resealSignIn(s Sealed) error {
	server := strings.TrimSuffix(strings.TrimPrefix(s.Label, signInPrefix), signInSuffix)
	if s.Value == nil {
		return tx.DeleteSignIn(server)
	}
	return tx.exec(`UPDATE sign_ins SET secret = $2 WHERE server = $1`, server, s.Value)
}
