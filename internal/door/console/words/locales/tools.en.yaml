tools:
  title: Local tools
  lead: Your servers, the tools that they offer, and who may use them.
  docs: Documentation
  saved: Saved.
  search: Find a server
  empty: No servers yet
  empty_hint: Connect one below, and its tools will appear here.
  no_tools: No tools yet
  no_tools_hint: They appear as soon as a server answers.
  checked:
    one: "{{.Server}} answered in {{.Time}} and offers {{.Count}} tool."
    other: "{{.Server}} answered in {{.Time}} and offers {{.Count}} tools."
  check_failed: "{{.Server}} is not responding: {{.Reason}}"
  disabled: "{{.Server}} is disabled. Agents no longer see its tools."
  enabled: "{{.Server}} is enabled."
  status:
    online: ONLINE
    offline: NOT RESPONDING
    disabled: DISABLED
  card:
    check: Check connection
    disable: Disable
    enable: Enable
    disconnect: Disconnect
    tunnel: Tunnel
    address: Address
    tools: Tools
    withheld:
      one: "{{.Count}} withheld"
      other: "{{.Count}} withheld"
    last_call: Last call
    used_by: Used by
    more_agents:
      one: "and {{.Count}} more agent"
      other: "and {{.Count}} more agents"
    nobody: No agent yet
    count:
      one: "{{.Count}} tool"
      other: "{{.Count}} tools"
    all: Show all
  outage:
    lost: Contact was lost
    never: No contact yet
    last_success: "Last successful call:"
    no_success: It has had no successful call.
    agent:
      one: "{{.Agent}} lost {{.Count}} tool."
      other: "{{.Agent}} lost {{.Count}} tools."
  tool:
    changes: may change data
    schema: JSON schema
    function: Models call it as
    calls:
      one: "{{.Count}} call in 7 days"
      other: "{{.Count}} calls in 7 days"
    by_day: "By day in UTC, today last: {{.Days}}"
    mended: "The gateway mended its definition: {{.What}}"
    withheld: "Withheld: {{.Reason}}"
  cannot_call:
    offline: The server is not responding.
    disabled: The server is disabled.
  connect:
    button: Connect a server
    title: Connect your server
    lead: A connector runs beside your data and dials out to the gateway. No port has to be opened.
    install: Install Toolgate
    install_hint: Run one line on the machine that has your data. It downloads Toolgate from this gateway and verifies its checksum.
    install_node: tools.ts also needs Node 20+ or Bun.
    missing: "This gateway has no download yet for {{.Platforms}}. Install the package toolgate-connectors on its machine."
    missing_how: How to add them
    define: Describe a tool in tools.ts
    run: Start the connector
    server_title: The server's title
    example: Schedule
    create: Create it and get the token
    once: "The command now holds the token. Copy it: it is shown only this once."
    done: Done, hide the token
    nothing_usable: "{{.Server}} is online, but has no tool that agents can use."
    loopback: On another machine, set TOOLGATE_URL to the address at which that one reaches the gateway.
    exposed: With --allow-http the network can read the token and the calls. Prefer https.
    waiting: "Waiting for the connector of {{.Server}}…"
    arrived:
      one: "{{.Server}} is online with {{.Count}} tool. Give an agent the right to use it."
      other: "{{.Server}} is online with {{.Count}} tools. Give an agent the right to use it."
  remote:
    title: Or a remote server
    lead: Any MCP server that the gateway can reach by its address.
    submit: Find its tools
    added: The server has been added.
  field:
    title: Title
    name_open: Choose the machine name
    about: Description
    name: Machine name
    about_hint: What the server is for.
    name_hint: Lower-case Latin letters, digits, _ and -. It cannot be changed later. If empty, it is made from the title.
    transport: Transport
    token: Connector token
    token_hint: One of your own, of at least 24 characters. Leave it empty to keep the present one.
    timeout: Time limit of a call
    timeout_hint: Such as 30s or 5m. If empty, the gateway's own limit applies.
    prefix: Prefix of function names
    prefix_hint: Models see PREFIX__TOOL, so changing it renames every function.
    no_prefix: No prefix
    log: What the log keeps
    log_full: Calls with their data
    log_metadata: No arguments or results
    review: Review new and changed tools
    review_hint: Agents do not see such a tool until an admin accepts it.
    sampling: Let it use the calling client's model
    sampling_hint: The server writes the prompt and reads the reply, at the client's expense. MCP calls this sampling.
  rights:
    title: An agent's tools
    agent: Agent
    server: Server
    type_in: Name or title
    unknown: nothing has such a name or title
    several:
      one: "{{.Count}} matches; pick it below, or type more"
      other: "{{.Count}} match; pick one below, or type more"
    all_servers: All servers
    show: Show
    tool: Tool
    origin: Origin
    right: "Right of {{.Agent}}"
    unavailable: unavailable
    no_agents: No agents yet
    no_agents_hint: Add an agent, and choose here what it may do.
    machine_names: Machine names live only on admins' screens. Everyone else sees these tools as skills, in plain words.
  tab:
    overview: Overview
    offer: Choose tools
    settings: Settings
  server:
    rights: Agents' rights
    review: Review its changes
    connector: "Connector {{.Version}} from {{.Address}}, connected {{.Since}}."
    shared: One process serves all conversations, so they share whatever it remembers.
  offer:
    lead: Tick the tools that agents can be given
    later: Also offer the tools that it adds later
    later_hint: This holds only while every tool is ticked.
  wording:
    open: Reword
    lead: People and models will see your words. Leave a field empty to keep the server's own.
    list: "Reworded tools:"
  disconnect:
    question: "Disconnect {{.Server}}?"
    agents: "These agents will lose its tools: {{.Agents}}."
    nobody: No agent uses it.
    for_good: Its settings, its token and all rights to its tools are removed for good. For a pause, disable it instead.
    done: "{{.Server}} has been disconnected."
  token:
    open: New connector token
    question: "Replace the token of {{.Server}}?"
    hint: The present token stops working, and a connector that uses it is cut off until you start it with the new one. Tokens that were made as extra keys keep working.
    submit: Replace the token
  call:
    open: Call manually
    submit: Call
    no_test: This is no test. The tool really runs, and may change data.
    as: Call as
    as_admin: Myself, with no agent
    context_open: Add a context
    context: Context
    context_hint: Optional JSON for the agent's presets and rules.
    as_json: Edit as JSON
    as_form: Drop the JSON, back to the form
    json: Arguments as JSON
    no_arguments: It takes no arguments.
    required: "{{.Label}} *"
    add: Add
    remove: "Remove {{.Label}}"
    not_object: "must be a JSON object ({{.Cause}})"
    result: Result
    result_hint: The answer and the time that it took will appear here.
    pending: The agent needs a person's approval for this call, so it has not run yet.
    decide: Go to the decision
    text: What a model reads
    data: Data
    sent: Arguments sent
  problem:
    missing: fill this in
    not_number: must be a number, such as 12 or 0.5
    not_json: must be JSON; put text in double quotes
    not_listed: pick one from the list
    too_many: The form has too many items. Remove some, and type a long list as JSON.

gateway:
  server_title: is needed, to name the server by
  server_title_taken: another server has this title
  server_url: must be an http:// or https:// address with no spaces, such as {{.Example}}
  server_name_taken: another server has this name
  server_url_needed: is needed, unless the server has
  never_connected: no connector has connected since the gateway started
  connector_stopped: the connector was stopped
  connector_revoked: the connector's token is no longer valid
  connector_broke: the link to the connector broke
  task_only: it can only be called as a task
  not_checked: it has not been checked yet
  server_silent: it did not answer within
  not_ticked: it is not in the server's `only` list
  awaits_review: it is new or has changed, and waits for review
