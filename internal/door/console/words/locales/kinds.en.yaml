kinds:
  choice: A system that has no MCP
  choice_lead: Its tools get the same rights, approvals and log as any other.
  submit: Connect
  tab: Describe tools
  search: Search
  name:
    mcp: MCP
    api: HTTP API
    1c: 1C
    robot: RPA robot
  connect:
    api: Connect an HTTP API
    1c: Connect 1C
    robot: Connect an RPA robot
  about:
    api: Describe its requests, or import them from OpenAPI.
    1c: 'Tools are written in 1C:Enterprise itself, with our extension.'
    robot: Start a job in an orchestrator, and wait for its result.
  reach:
    label: How the gateway reaches it
    http: Directly
    tunnel: Through a tunnel
  reach_hint:
    http: Its address can be opened from the gateway.
    tunnel: A connector runs beside it and dials out. No port has to be opened.
  url_hint:
    api: What the addresses of all its requests begin with.
    1c: The extension's HTTP service in the published base. Letter case matters.
    robot: The base address of the orchestrator's API.
  field:
    target_hint: Write it as the connector's machine sees it. It only goes into the connector's command.
    target_wrong: 'must be an http:// or https:// address with no user or password, such as {{.Example}}'
    headers: Headers of every request
    health: Health path
    health_hint: Such as /health. The gateway probes it with GET, and never calls a tool for that.
    in_flight: Calls at once
    in_flight_hint: The most that it is sent at one time. If empty, the default applies.
  tunnel:
    run: Run this on a machine that has Toolgate and can reach the system.
    example: 'The address after --to is an example: put your own there.'
    arrived: '{{.Server}} is online. Now describe its tools.'
  sync:
    title: 'The «Синхронизировать» button in 1C'
    lead: 'A tool that is saved in 1C appears here at the next check. The button in the catalog «Инструменты» brings it at once. It needs a sync key, which can only ask the gateway to reread this server''s tools.'
    make: Make a sync key
    keys: See or revoke keys
    key: Sync key
    once: 'In 1C, press «Подключение к шлюзу» in the list of tools, and enter these. The key is shown only this once.'
    gateway: The gateway's address
    loopback: If 1C runs on another machine, use the address at which that one reaches the gateway.
    server: The server's name
    done: Done, hide the key
  empty:
    api: Each tool is one request to the API.
    robot: Each tool starts one job and waits for its result.
  tool:
    add: Add a tool
    new: New tool
    edit: Edit
    set: filled in
    name_hint: Such as get_order. Rights are given by it.
    rename_hint: If you rename it, agents' rights and rules move with it, and models see a new function.
    title_hint: What people see. Optional.
    effect: What it does to data
    reworded: This tool is reworded, and those words replace these.
    more_request: Headers and body
    gone: Someone deleted or renamed this tool meanwhile. Save again to add it as a new one.
  effect:
    auto: Default
    reads: Read-only
    changes: May change data
  effect_hint:
    api: By default only GET and HEAD are read-only.
    robot: By default a job may change data.
  part:
    words: What it does
    request: Request
    parameters: Parameters
    reply: Reply
    start: Start the job
    poll: Wait for it
    cancel: Cancel it
  part_lead:
    words: A model reads the description to choose the tool, and a person to allow it. Say what it does, and when to use it.
    request: 'The path follows the server''s address. {name} stands for a parameter.'
    parameters: The name is the server's. Models see the Latin alias, which is made from the name if you leave it empty.
    reply: A short reply is quicker and cheaper for a model to read.
    start: 'The request that starts it. {name} stands for a parameter.'
    poll: 'The request that asks how it stands. {job} stands for its id.'
    cancel: Optional. It is sent at the deadline, or when the caller withdraws the call.
  label:
    method: Method
    path: Path
    headers: Fixed headers
    body: Body template
    encoding: Encoding of the body
    result: What to return
    job: The job's id
    done: It is done when
    failed: It has failed when
    error: Why it failed
    every: Ask every
    deadline: Deadline
    style: Style
    explode: Items of a list
    schema: JSON Schema
  hint:
    headers: 'One to a line, as Name: value. A secret belongs in the credential.'
    body: 'JSON in whose strings {name} stands for a parameter; for text and XML, the text itself. If empty, the body''s parameters are sent as one object.'
    result: A CEL expression over reply. If empty, the whole reply.
    job: A CEL expression that finds it in the reply.
    done: A CEL condition over reply.
    failed: A CEL condition over reply. Optional.
    error: A CEL expression over reply. If empty, the whole reply.
    every: Such as 2s or 1m.
    deadline: How long the job may take.
    style: For a list or an object, as in OpenAPI.
    schema: Anything more, such as the allowed values or a list's items.
  encoding:
    json: JSON
    form: Form (URL-encoded)
    multipart: Form (multipart)
    text: Text
    xml: XML
  parameter:
    add: Add a parameter
    numbered: 'Parameter {{.Number}}'
    name: Name
    alias: Latin alias
    type: Type
    in: Where it goes
    required: Required
    more: More
  type:
    auto: As in its schema
    string: Text
    number: Number
    integer: Whole number
    boolean: Yes or no
    array: List
    object: Object
  in:
    auto: Automatic
    path: Path
    query: Query
    header: Header
    body: Body
  explode:
    auto: As the style has it
    "true": Each on its own (explode)
    "false": Joined in one value
  problem:
    not_json: 'is not JSON at line {{.Line}}; text, and a place such as "{name}", go in double quotes, and no key comes twice'
    not_header: 'write line {{.Line}} as Name: value'
    same_header: 'line {{.Line}} repeats a header; keep one'
    not_duration: must be a time such as 30s, 5m or 1h
    not_count: must be a whole number, such as 4
  delete:
    open: Delete
    question: 'Delete the tool {{.Tool}}?'
    agents: 'These agents will lose it:'
    for_good: The rights, denials and rules that name it are removed for good, and it leaves every flow. A later tool of this name starts without them.
    done: '{{.Tool}} has been deleted.'
  job:
    running: The job is running. Its result will appear here, and in the log if you leave.
    refresh: Check now
  import:
    title: Import from OpenAPI
    lead: OpenAPI 3.0, 3.1 or Swagger 2, in JSON or YAML. Nothing is added until you pick the operations.
    file: File
    file_hint: 'Up to {{.Size}}.'
    url: Or its URL
    url_hint: A whole address, or a path below the server's, which also works through a tunnel.
    read: Show its operations
    one_source: Choose a file or give a URL, and not both.
    too_large: 'is larger than {{.Size}}; leave only the operations that you need in it'
    expired: That list of operations is no longer kept. Give the file or its URL again.
    elsewhere: 'The spec puts its paths below {{.URL}}. Requests go to the server''s own address, or to its tunnel''s, so check that this leads to the same place.'
    tag: Tag
    all_tags: All tags
    show: Show
    tick_all: Tick all found
    tick_none: Untick them
    tally: 'Found: {{.Found}} of {{.All}} · skipped: {{.Skipped}}'
    unseen: 'Also ticked, off this page: {{.Number}}'
    skipped: 'Skipped: {{.Reason}}'
    replaces: replaces a tool
    replacing: An operation that is named like one of the server's tools replaces it. Its rights stay.
    add: Add the ticked
    none_ticked: Tick at least one operation.
    done:
      one: '{{.Count}} tool has been imported.'
      other: '{{.Count}} tools have been imported.'
  shown:
    all: All operations
    ticked: Ticked
    skipped: Skipped

gateway:
  tool_name_taken: another tool has this name
  tool_name: a tool's name is one line
  tool_path: 'must start with / and stay below the server''s url, such as {{.Example}}'
  tool_alias: has up to 64 Latin letters, digits and _
  tool_alias_taken: is that of an earlier parameter
  tool_twin: an earlier parameter has the same name and place
  tool_not_in_path: 'goes in the path, which has no {{.Place}}'
  tool_not_in_body: 'the body has no {{.Place}}; add that'
  tool_no_body: has no body; set the method to POST
  tool_header: is no header that can be set
  header_needed: 'is needed: the header that carries the value'
  header_name: must be a header's name alone
  header_owned: this header belongs to HTTP or MCP itself
  tool_job: say where the reply has the job's id
  tool_done: say when the job is over
  tool_cel: 'is not a CEL expression over reply, status and headers: at column {{.Cause}}'
  tool_no_parameter: '{{.Place}} is no parameter; add it to the parameters'
  spec_json: 'is not valid JSON on line {{.Cause}}'
  spec_yaml: 'is not valid YAML on line {{.Cause}}'
  spec_page: is HTML or XML; give the JSON or YAML itself
  spec_other: so it is neither OpenAPI 3 nor Swagger 2
  spec_upload: it uploads a file, and an argument cannot be one
  spec_method: 'a tool cannot use the method {{.Method}}'
  spec_address: 'it is served at another address, {{.Address}}'
  spec_credential: '{{.Name}} is left to the credential'
  tool_which_job: must say which job
  tool_condition: 'must be true or false, such as {{.Example}}'
  tool_every: 'must be at least {{.Least}}'
  tool_schema: 'the schema is not valid: {{.Cause}}'
  spec_where: 'or a path below the server''s; the gateway reads no file'
  spec_fetch: 'the spec could not be fetched: {{.Cause}}'
  onec_login: 'so that its account is not locked. It answered {{.Answer}}'
  onec_role: 'give its user the role that opens the HTTP service: it answered {{.Answer}}'
  onec_published: 'check that the service is published, and that its address ends like {{.Example}}: it answered {{.Answer}}'
  onec_other: 'its answer to GET /tools is not'
  onec_busy: 'it has no free session: it answered {{.Answer}}'
  onec_moved: 'mind the letter case, and change its url to {{.Address}}'
  onec_moved_tunnel: 'mind the letter case, and change the --to of its connector to {{.Address}}'
