package datafolder

import (
	"context"
	"errors"
	"strings"

	"toolgate/internal/secret"
	"toolgate/internal/store"
)

// A Loss is what goes with a lost key.
type Loss struct {
	// Credentials keep their names and their places, with empty secrets.
	Credentials []string `json:"credentials"`
	// Webhooks go whole, since their addresses are sealed too.
	Webhooks bool `json:"webhooks"`
	// ApprovalsBot is notify.telegram. People's links wait for the same bot to be set again.
	ApprovalsBot bool `json:"approvals_bot,omitzero"`
	// Bots are those of agents. They keep their chats, and wait for their tokens.
	Bots []string `json:"bots,omitempty"`
	// SignIns are those of servers, which then ask for another.
	SignIns []string `json:"sign_ins,omitempty"`
}

func (l Loss) String() string {
	var parts []string
	if len(l.Credentials) > 0 {
		parts = append(parts, "the secrets of the credentials "+strings.Join(l.Credentials, ", "))
	}
	if l.Webhooks {
		parts = append(parts, "any webhooks")
	}
	if l.ApprovalsBot {
		parts = append(parts, "the token of "+store.ApprovalsBotLabel)
	}
	for _, bot := range l.Bots {
		parts = append(parts, "the token of "+bot)
	}
	for _, signIn := range l.SignIns {
		parts = append(parts, "the tokens of "+signIn)
	}
	if parts == nil {
		return "no secret"
	}
	return strings.Join(parts, ", and ")
}

// Forget gives up the secrets of a place whose key is lost, and keeps all else.
// The key from then on is the one that a new folder would have. Unless sure, it
// only says what would go.
func (p Place) Forget(ctx context.Context, variable string, sure bool) (loss Loss, err error) {
	f, secrets, err := p.holdExisting(ctx, variable)
	if err != nil {
		return loss, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if _, err := FindKey(p.Folder, variable, secrets); err == nil {
		return loss, errors.New("the secret key is not lost, so nothing was forgotten; to change it, run `toolgate secret rotate`")
	} else if _, lost := errors.AsType[*KeyError](err); !lost {
		return loss, err
	}
	if loss = lossOf(secrets); !sure {
		return loss, nil
	}
	key, err := FindKey(p.Folder, variable, store.Secrets{})
	if err != nil {
		return loss, err
	}
	if err := f.connect(ctx); err != nil {
		return loss, err
	}
	err = f.writeAlone(ctx, func(tx *store.Tx, secrets store.Secrets) error {
		if err := f.use(key, secrets); err != nil {
			return err
		}
		emptied := store.Secrets{Fingerprint: key.Fingerprint(), Values: empty(secrets.Values, f.Box)}
		return errors.Join(tx.PutSecrets(emptied), tx.Audit("toolgate secret forget", "secret_key.forgotten", "", strings.Join(f.Unopened, ", ")))
	})
	return loss, err
}

func lossOf(secrets store.Secrets) (loss Loss) {
	for _, s := range secrets.Values {
		if s.Kind == store.SealedCredential {
			loss.Credentials = append(loss.Credentials, s.Label)
		}
		if s.Kind == store.SealedBotToken {
			loss.Bots = append(loss.Bots, s.Label)
		}
		if s.Kind == store.SealedSignIn {
			loss.SignIns = append(loss.SignIns, s.Label)
		}
		loss.Webhooks = loss.Webhooks || s.Kind == store.SealedWebhooks
		loss.ApprovalsBot = loss.ApprovalsBot || s.Kind == store.SealedApprovalsBot
	}
	return loss
}

// empty leaves each credential a secret that opens, or no gateway would start.
func empty(values []store.Sealed, box *secret.Box) (emptied []store.Sealed) {
	for _, s := range values {
		if s.Value = nil; s.Kind == store.SealedCredential {
			s.Value = box.Seal(nil, s.Label)
		}
		emptied = append(emptied, s)
	}
	return emptied
}
