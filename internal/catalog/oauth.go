package catalog

import (
	"toolgate/internal/config"
	"toolgate/internal/oauth"
)

// OAuthTarget returns what the endpoint's tokens are for, if its credential takes any.
func (e Endpoint) OAuthTarget() (oauth.Target, bool) {
	target := oauth.Target{Server: e.Server, MCP: config.Server{Kind: e.Kind}.SpeaksMCP(), Credential: e.Credential, CredentialName: e.CredentialName}
	if !e.Tunnelled {
		target.URL = e.URL
	}
	return target, e.Credential.Type == config.CredentialOAuth
}

// SignedInAnew has the server's stored sign-in read again, after a person has changed it.
func (c *Connection) SignedInAnew() {
	c.rereadSignIn()
	c.catalog.options.Replicas.Tell(topicSignIn, c.endpoint.Server)
}

func (c *Connection) rereadSignIn() {
	c.OAuth.Reread()
	c.setRefusal("")
	c.catalog.healthChanges.Add(1)
}
