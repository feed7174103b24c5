nav:
  label: Sections
  skip: Skip to the content
  approvals: Needs a decision
  tools: Tools
  agents: Agents
  chat: Chat
  calls: Calls
  settings: Settings
  language: Language
  password: Change password
  sign_out: Sign out

ui:
  save: Save
  cancel: Cancel
  copy: Copy
  copy_what: "Copy: {{.What}}"
  copied: Copied.
  previous_page: Previous page
  next_page: Next page
  home: To the start
  offline: The gateway is not answering. What you see may be out of date.
  not_sent: No answer came from the gateway. Check whether it went through before you try again.

list:
  find: Find
  nothing_found: Nothing matches. Try fewer words.
  show_all: Show all
  range: "{{.From}}–{{.To}} of {{.All}}"
  pages: "Pages: {{.List}}"
  urgent:
    one: "{{.Count}} needs attention."
    other: "{{.Count}} need attention."
  to_urgent: Show

form:
  failed: That did not go through.
  stale: Someone changed this while you were editing. Open it anew to see their change, or save again to replace it.
  enter_again: "Enter it again: a secret is never sent back to the page."
  fields_to_mend:
    one: "Mend the {{.Count}} field marked below."
    other: "Mend the {{.Count}} fields marked below."

credential:
  label: Credential
  none: None
  new: Make a new one…
  type: How to sign in
  types:
    bearer: Bearer token
    basic: Username and password
    header: Key in a header
    query: Key in the address
    oauth: OAuth
  username: Username
  carrier: Header or parameter
  secret: Secret
  secret_needed: type it in; a credential with no password is made in Settings
  secret_hint: It is stored encrypted and never shown again.

role:
  owner: Owner
  admin: Admin
  operator: Operator

right:
  allow: allowed
  confirm: allowed · confirm first
  deny: denied

status:
  pending: Waits for a decision
  approved: Waits for its server
  running: Running
  ok: Done
  error: Error
  unknown: Outcome unknown
  denied: Denied
  rejected: Rejected
  expired: Expired
  withdrawn: Withdrawn
  invalid: Wrong arguments
  limited: Over a limit
  unavailable: Server unavailable

time:
  months: Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec
  day: "{{.Month}} {{.Day}}"
  in_year: "{{.Day}}, {{.Year}}"
  today: today
  yesterday: yesterday
  tomorrow: tomorrow
  moment: "{{.Day}} at {{.Clock}}"
  milliseconds: "{{.Value}} ms"
  seconds: "{{.Value}} s"
  minutes: "{{.Value}} min"

error:
  malformed: The request could not be read
  unauthorized: Sign in first
  forbidden: You may not do this
  not_found: There is no such page
  conflict: Someone got there first
  too_large: The form is too large
  invalid: That did not go through
  limited: Too many at once
  internal: The gateway failed
  unavailable: Not available now
  unwritable: The gateway's disk is full or failing

form_limit:
  fixed: This form takes up to {{.Size}}. Go back, shorten what you typed and send it again.
  request_size: A form takes up to {{.Size}}. Go back and shorten what you typed, or have an admin raise “Size of a request” (request_size) in Settings.

error_hint:
  malformed: Go back, reload the page and try again.
  unauthorized: Your session has ended.
  forbidden: Your role does not allow it, or the request came from another site. The owner can change your role.
  not_found: It may have been removed, or the address has a mistake.
  conflict: This has changed since you opened it. Open it again to see how it stands.
  too_large: Go back, shorten what you typed and send it again.
  invalid: Nothing was changed.
  limited: Wait a little and try again.
  internal: Its log has the cause. Try again, or tell whoever runs it.
  unavailable: Try again in a minute.
  unwritable: Nothing can be saved until that is mended. Tell whoever runs the gateway.

gateway:
  duration: must be a duration with its unit
  name: a name has only lower-case Latin letters
  exists: exists already
  reserved: is reserved for Toolgate
  email: must be an email address
  password: must have from 
  has_account: has an account already
