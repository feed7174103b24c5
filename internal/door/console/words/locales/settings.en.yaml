settings:
  saved: Saved.
  remove: Remove
  name: Name
  tab:
    general: General
    notices: Notices
    credentials: Credentials
    people: People
    keys: Keys
    audit: Audit trail
  general:
    place: Time and language
    place_lead: For rules and notices. The console follows each person's browser.
    timezone: Time zone
    timezone_hint: Such as Europe/Kyiv.
    language: Language of notices
    network: Network
    network_lead: Where the gateway may connect.
    private: Refuse private addresses
    private_hint: Servers on this machine or its local network can then be reached only through a connector.
    limits: Limits
    limits_lead: Sizes, waits and how long things are kept. The defaults suit most companies.
    all_limits: All limits
    changed: "{{.Set}} changed"
    units: An empty field has the default that it shows. Write times as 30s, 5m, 24h or 30d, and sizes as 64KiB or 4MiB.
    above_zero: must be a whole number above zero; leave it empty for the default
  limit:
    request_size: Size of a request
    result_size: Size of a result
    json_depth: Nesting in a request
    tools_per_server: Tools on one server
    schema_size: Size of a tool's schema
    catalog_size: Size of a server's catalog
    function_name_length: Length of a function's name
    model_text_size: Text given to a model
    log_body_size: Text of a call kept in the log
    log_retention: Keep calls for
    call_timeout: Time for one call
    calls_in_flight: Calls at once to one server
    waiting_calls: Waiting calls of one agent
    waiting_size: Size of an agent's waiting calls
    approval_timeout: Time to decide
    waiting_inputs: Calls of one agent that wait for its client's input
    input_timeout: Time for a client to answer a server
    result_retention: Keep whole results for
    audit_retention: Keep the audit trail for
    subscriptions: Subscriptions of one MCP client
    open_conversations: Open conversations of one agent
    conversation_life: Remember a conversation for
    context_size: Size of a conversation's context
    chat_size: Stored history of one chat
    turn_steps: Steps of an agent in one answer
    turns_in_flight: Answers of all agents at once
    ask_depth: Agents in a chain of questions, after the first
    session_idle: Close an idle session after
    keep_alive: Longest silence on a stream
    tunnel_ping: Ping a connector every
    tunnel_ping_timeout: Wait for a connector's reply
    probe_online: Check an online server every
    probe_offline: Check an offline server every
    probe_timeout: Wait for a server's check
    catalog_refresh: Reread a server's tools every
  notices:
    email: Email
    email_lead: An email goes out when a call waits for a decision, or a server stops answering.
    smtp: Mail server
    from: Sender
    login: Sign in with
    login_hint: Add the mailbox's username and password under Credentials first.
    no_login: No sign-in
    to: More recipients
    to_hint: One address to a line. Everyone who can sign in gets the emails too.
    stop_email: Stop emails
    webhooks: Webhooks
    webhooks_lead: The same notices for your own programs, as signed JSON.
    url: Address
    secret: Signing secret
    secret_hint: It is never shown again. To replace it, add the same address with a new secret.
    add_webhook: Add webhook
    trial: Test
    trial_lead: Sends a notice to every saved recipient and webhook now.
    send_test: Send a test
    delivered: Sent
    undelivered: Failed
  credentials:
    lead: How the gateway signs in to your servers. Agents never see these.
    none: No credentials yet
    none_hint: Add one below if a server asks for a token or a password.
    unused: Not in use
    model: model {{.Name}}
    used_by: Used by {{.Users}}
    email: email notices
    new: New credential
    new_lead: The secret is stored encrypted. It can be replaced, but nobody can read it back.
    secret: Token, password or key
    keep_hint: Leave it empty to keep the stored one.
    taken: is taken; choose another
    add: Add credential
    replace: Replace
    delete: Delete
    deleted: The credential has been deleted.
    ask: Delete {{.Name}}?
    ask_hint: Its secret cannot be brought back.
  role_hint:
    operator: Decides on waiting calls, and sees agents' skills.
    admin: Manages everything but owners.
    owner: Manages everything, and other owners.
  people:
    lead: Who can sign in to this console.
    you: you
    manage: Manage
    invited: Invited
    expires: expires
    cancel: Cancel
    cancelled: The invitation's link no longer works.
    invite: Invite someone
    invite_lead: You get a link to pass on. They choose their own password.
    make_link: Make an invitation
    invitation_for: Invitation for {{.Email}}
    link_hint: "Copy it now: it is shown only this once. It can be used once, and expires {{.Time}}."
    access: Access
    role: Role
    role_lead: A change holds at once. Admin keys that they made under a higher role are revoked.
    reset: Make a reset link
    reset_lead: A link lets them choose a new one, which signs them out everywhere else.
    reset_for: Reset link for {{.Email}}
    removal: Removal
    remove_lead: They are signed out at once. Their admin keys and the links that they made stop working.
    ask: Remove {{.Email}}?
    removed: "{{.Email}} has been removed."
  key_of:
    agent: Key of the agent {{.Owner}}
    connector: Connector token of the server {{.Owner}}
    sync: Sync key of the server {{.Owner}}
  keys:
    admin: Admin key
    name: Name of a new key
    admins: Admin keys
    search: Find a key by its name, id, agent or server
    admins_lead: For the command line and the API. A key may do what its maker may, and is revoked when they lose that role.
    with_role: "Role: {{.Role}}"
    name_hint: What it is for. The audit trail shows this beside all that the key does.
    make: Make a key
    made: Your new key
    made_hint: "Copy it now: it is shown only this once."
    others: Agents and servers
    others_lead: These are made under Agents and Tools.
    none: No keys yet
    none_hint: They appear when you add an agent or connect a server.
    rotate: Rotate
    rotate_ask: Rotate “{{.Name}}”?
    rotate_hint: You get a new one. The old one keeps working for a while, so that you can change over with no gap.
    overlap: The old one works for
    overlap_hint: Such as 1h, 24h or 7d. After that, whatever still uses it is cut off.
    not_rotatable: This key cannot be rotated. If it was rotated already, use its successor.
    ends_at: ends {{.Time}}
    used_by:
      one: Used by {{.Count}} connector
      other: Used by {{.Count}} connectors
    revoke: Revoke
    ask: Revoke “{{.Name}}”?
    ask_hint: Whatever uses it is cut off at once. This cannot be undone.
    revoked: Revoked
    revoked_lead: Their records stay, and they never work again.
    revoked_at: revoked {{.Time}}
    count:
      one: "{{.Count}} key"
      other: "{{.Count}} keys"
  audit:
    action: Action
    any: Any
    actor: Who
    actor_hint: Email or key's name
    subject: About
    subject_hint: Exact name or id
    show: Show
    clear: Clear
    none: Nothing matches
    none_hint: Every decision and every change is recorded here. Try a wider filter.
    changes: What changed
    secret_set: Its secret was set.
  action:
    call_approved: Call approved
    call_rejected: Call rejected
    call_withdrawn: Call withdrawn
    call_dismissed: Unknown outcome looked into
    agent_created: Agent added
    agent_updated: Agent changed
    agent_deleted: Agent removed
    server_created: Server added
    server_updated: Server changed
    server_disabled: Server disabled
    server_enabled: Server enabled
    server_deleted: Server disconnected
    tool_added: Tool appeared
    tool_changed: Tool changed
    tool_removed: Tool disappeared
    tool_accepted: Tool accepted
    model_created: Model added
    model_updated: Model changed
    model_deleted: Model removed
    credential_created: Credential added
    credential_updated: Credential replaced
    credential_deleted: Credential deleted
    key_created: Key made
    key_rotated: Key rotated
    key_revoked: Key revoked
    invitation_created: Invitation made
    invitation_cancelled: Invitation cancelled
    reset_created: Reset link made
    visit_created: Demo link made
    user_created: Account made
    user_role_set: Role changed
    user_password_set: Password changed
    user_deleted: Account removed
    notify_created: Notices set up
    notify_updated: Notices changed
    notify_deleted: Notices turned off
    settings_updated: Settings changed
    backup_restored: Backup restored
    secret_key_rotated: Secret key rotated
    secret_key_forgotten: Lost secret key given up

gateway:
  time_zone: is not a time zone
  limit_size: must be a whole number of B
  smtp: must be a host and a port
  mailbox: must be one email address
  webhook_url: such as https://ops.example.com/hook
  secret_left_out: its secret is left out, and none
  basic_username: is needed for a basic credential
  credential_in_use: is in use. Take it off these first
  only_owner: This is the only owner
  overlap_too_long: must be an overlap of at most {{.Most}}
  key_like_person: must have no @
