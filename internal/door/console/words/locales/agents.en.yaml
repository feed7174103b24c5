agents:
  lead: Who calls your tools, and what each of them may do.
  search: Find an agent
  none: No agents yet
  none_hint: Add one below, tick its skills and give it a key.
  none_hint_operator: They appear here once an admin adds them.
  new: New agent
  add: Add agent
  added: The agent is added. Now tick its skills.
  title: Title
  title_example: Front desk
  choose_name: Choose its machine name
  name: Machine name
  new_name_hint: Optional. The API and the log use it, and it never changes. Left empty, it is made from the title.
  name_hint: "In the API and the log its name stays “{{.Name}}”."
  about: Description
  hold: Wait for a decision
  hold_hint: "How long a caller waits for an approval before it is told to ask later: from 0s to {{.Most}}."
  needed: fill this in
  saved: Saved.
  no_skills: No skills yet
  skill_count:
    one: "{{.Count}} skill"
    other: "{{.Count}} skills"
  confirmed_count: "{{.Number}} with confirmation"
  unavailable_count:
    one: "{{.Count}} unavailable"
    other: "{{.Count}} unavailable"
  remove: Remove agent
  remove_question: "Remove “{{.Agent}}”?"
  remove_effect: Its rights, rules, documents and keys go with it, and its waiting calls are denied. The log of its calls stays.
  remove_keys:
    one: "{{.Count}} key stops working at once."
    other: "{{.Count}} keys stop working at once."
  removed: "“{{.Agent}}” is removed."

  prompt: Prompt
  prompt_hint: "What its model is told first: who it is, how it talks, what it must not do."
  model:
    label: Model
    hint: With a model, Toolgate runs the agent itself, and you can chat with it.
    own: It brings its own
    unable: "{{.Model}} (cannot call tools)"
    manage: Add or check a model
    hosted: Runs in Toolgate
    outside: Outside agent
    chat: Chat
    stranded_badge: Its model cannot call tools
    stranded: This agent can talk, but will use none of its skills, because its model cannot call tools.
    choose_able: Choose a model that can, in its settings.
    ask_admin: Ask an admin to choose another model.

  tab:
    flow: Flow
    skills: Skills
    grants: Rules
    keys: Keys
    settings: Settings

  then:
    allow: allow
    confirm: ask a person
    deny: deny

  skills:
    in_flow: This agent has a flow, so a skill works only in the nodes where it is ticked too.
    search: Find a skill or a server
    only_granted: Only allowed
    no_match: Nothing found
    no_match_hint: Try other words, or look through the whole list.
    none_hint: Skills appear here once a server is connected.
    connect: Connect a server
    offline: NOT RESPONDING
    disabled: DISABLED
    changes: May change data
    reads: Only reads
    conditional: with conditions
    unavailable: unavailable now
    proposed: Saved. A person will confirm each call; you can change that beside the skill.
    bypassed: a rule lets some calls through unasked
    saved_bypassed: Saved, but a rule still lets some calls through without confirmation.
    drop_question: Deny this skill and drop its rules?
    drop_effect: A denied skill has no rules. If you tick it again later, they will not come back.
    drop: Deny

  grant:
    none: No rights yet
    none_hint: What is not granted is denied. Tick a skill, or add a right below.
    new: Add a right
    tool: Tool
    tool_hint: "SERVER/TOOL, or SERVER/* for all of a server's tools, future ones too."
    set_up: Set up
    every: All the server's tools
    drafted: A new rule is drafted as the last one. Look at its trial, then save.
    not_saved: not saved
    inherited: This is copied from the right to all the server's tools. Once saved, this tool has a right and a limit of its own.
    unsaved: The agent does not have this right yet. Saving grants it.
    unknown_tool: The server has no such tool now. Check the spelling; the right applies once the tool appears.
    right: Right
    right_hint: Holds when no rule matches.
    limit: Call limit
    limit_hint: Such as 20/hour or 100/day. Empty means none.
    timeout: Time to approve
    timeout_hint: Such as 30m or 2h. Empty means the gateway's own.
    rules: Rules
    rules_hint: The first rule that matches decides. A condition is CEL over args, context, agent and now.
    arguments: Arguments
    rule: "Rule {{.Number}}"
    when: If
    then: Then
    raise: Move up
    remove_row: Remove
    add_rule: Add a rule
    presets: Presets
    presets_hint: "Arguments that you set, and the model neither sees nor changes. {{.Example}} takes a value from the conversation."
    preset: "Preset {{.Number}}"
    argument: Argument
    value: Value
    format: Written as
    text: Text
    add_preset: Add a preset
    preset_twice: this argument is set above already
    not_json: "this is not JSON; write 42, true or [1, 2], or choose Text"
    remove: Remove this right
    remove_question: "Remove the right to {{.Tool}}?"
    remove_effect: Its rules, presets and limit go with it. What no right covers is denied.
    remove_falls_back: "The right to all the server's tools will then apply to this one: {{.Right}}."
    removed: The right is removed.

  trial:
    run: Try on past calls
    no_calls: There are no past calls to try it on.
    allow:
      one: "It would have let through {{.Matched}} of {{.Count}} past call."
      other: "It would have let through {{.Matched}} of the last {{.Count}} calls."
    confirm:
      one: "It would have asked a person about {{.Matched}} of {{.Count}} past call."
      other: "It would have asked a person about {{.Matched}} of the last {{.Count}} calls."
    deny:
      one: "It would have denied {{.Matched}} of {{.Count}} past call."
      other: "It would have denied {{.Matched}} of the last {{.Count}} calls."
    rejected:
      one: "Among them is {{.Count}} call that a person rejected."
      other: "Among them are {{.Count}} calls that a person rejected."
    failed:
      one: "It could not be evaluated on {{.Count}} call."
      other: "It could not be evaluated on {{.Count}} calls."
    not_kept:
      one: "{{.Count}} call is left out, as the log does not keep it whole."
      other: "{{.Count}} calls are left out, as the log does not keep them whole."
    alone: The rule was tried alone. In use, the rules above it decide first.

  keys:
    none: No keys yet
    none_hint: An agent needs a key to reach the gateway.
    new: New key
    purpose: What it is for
    purpose_example: Phone line
    purpose_hint: Optional. It helps to tell keys apart.
    create: Create key
    own: A key of your own
    key: Key
    own_hint: At least 24 characters. The key chosen before it is revoked.
    choose: Use this key
    chosen: Your key works now.
    made: The key is ready
    once: Copy it now. It is shown only this once.
    unnamed: Unnamed key
    created: created
    live: active
    revoked: "revoked {{.When}}"
    revoke: Revoke
    revoke_question: "Revoke the key “{{.Key}}”?"
    revoke_effect: Whoever uses it is cut off at once, and it can never work again. Its record stays in the list.
    was_revoked: The key is revoked.

gateway:
  draft_denied: The agent is denied this tool now
  agent_title_taken: another agent has this title
  agent_name_taken: another agent has this name
  grant_target: "a grant names SERVER/TOOL or SERVER/*"
  grant_denied_rules: a denied tool is never offered, so it has no rules
  grant_rate: calls a second, minute, hour or day
  rule_needed: "is needed: a condition such as"
  rule_not_boolean: must be true or false, and is of the type
  preset_placeholder: a placeholder is written
  own_key_short: "make one with `openssl rand -hex 24`"
  own_key_ascii: must have only visible ASCII characters
  own_key_revoked: it was revoked, and stays so
  own_key_taken: it is in use as the key
