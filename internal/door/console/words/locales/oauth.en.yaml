oauth:
  title: Sign in to {{.Server}}
  sign_in: Sign in
  sign_in_again: Sign in again
  sign_out: Sign out
  sign_out_question: Sign out of {{.Server}}?
  sign_out_hint: The gateway forgets its tokens, and agents lose this server's tools until someone signs in again. To revoke the access itself, go to the provider.
  signed_in: The gateway is signed in to {{.Server}}.
  signed_out: The gateway has signed out of {{.Server}}.
  standing:
    signed_in: Signed in
    needed: This server works once someone has signed in to it.
    again: The sign-in was revoked or has run out.
    more_scopes: The server asks for more access than the sign-in gave.
  departure:
    lead: You will sign in at the provider, and then come back here. Every agent that has this server's tools will act under the account that you use.
    go: Continue to the provider
    unreachable: If the provider says that it cannot load the client, it cannot reach this gateway from the internet.
    register: Register the gateway there instead
  field:
    lead: For most MCP servers leave everything empty, and then sign in from the server's card.
    token_url: Token URL
    token_url_hint: With it, the client's ID and its secret, the gateway gets tokens by itself and nobody signs in.
    scopes: Scopes
    scopes_hint: Separated by spaces. If empty, a sign-in asks for what the server names.
    issuer: Authorization server
    issuer_hint: For a sign-in to a server that names none, or is behind a connector.
    resource: Resource
    resource_hint: What tokens are asked for. If empty, an MCP server's own URL.
    client_id: Client ID
    client_id_hint: If you have registered the gateway with the provider. The client's secret, if it has one, goes below.
settings:
  action:
    credential_signed_in: Signed in to a server
    credential_signed_out: Signed out of a server
gateway:
  oauth_needed: nobody has signed in to it yet; sign in from its card in the console
  oauth_again: its sign-in was revoked or has run out; sign in again from its card in the console
  oauth_no_attempt: this sign-in was begun by someone else, has been used, or has run out; begin it again
  oauth_public_url: a sign-in comes back only to HTTPS or localhost, and the gateway's public URL is {{.URL}}; start it with another --public-url
  oauth_no_provider: no authorization server describes itself at {{.URL}}; give its credential the right issuer
  oauth_no_registration: lets no client register itself; register one there with the redirect address {{.URL}}, and give the credential its client_id
  oauth_client_id: is needed with a client_secret or a token_url
  oauth_client_secret: is needed with a token_url, and none is stored for this client_id
  oauth_issuer_or_token_url: is for a sign-in, and with a token_url there is none; remove one of them
  oauth_tunnel: needs an issuer or a token_url, since the gateway cannot discover them behind a connector
  oauth_model: names an oauth credential, which only servers take
