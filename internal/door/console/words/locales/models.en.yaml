models:
  title: Models
  lead: What agents think with when Toolgate runs them. Only a model that can call tools can use yours.
  none: No models yet
  none_hint: Add one to chat with an agent here. An agent that brings its own model needs none.
  add: Add a model
  new: New model
  new_lead: Toolgate gives it one small task, to see whether it works, and whether it can call tools.
  add_and_check: Add and check
  saved: The model has been saved.
  can: Can call tools
  cannot: Cannot call tools
  unknown: Not known yet
  stated: Stated, not checked
  probed: Checked {{.When}}
  probing: Waiting for its answer…
  failure: "The last check failed: {{.Reason}}"
  stranded: "These agents have tools, and will not use them on this model:"
  unused: No agent runs on it
  used_by: "Agents: {{.Agents}}"
  check: Check
  edit: Edit
  delete: Delete
  ask: Delete the model {{.Name}}?
  ask_hint: Its credential stays in the settings.
  deleted: The model has been deleted.
  for_calls: For web calls
  kind:
    chat: Chat
    transcription: Speech to text
    speech: Text to speech
  checked:
    works: It answered, and works.
    can: It answered, and can call tools.
    cannot: It answered, but cannot call tools.
    otherwise: The check contradicts what its settings state, and they decide.
    failed: The check could not tell. The list says why.
  tally:
    none: "0 models can call tools: none has been added yet."
    able:
      one: "{{.Count}} model of {{.All}} can call tools."
      other: "{{.Count}} models of {{.All}} can call tools."
    link: Open the models
  field:
    kind: Purpose
    voice: Voice
    voice_hint: Its name at the provider, such as alloy.
    language: Language of speech
    language_hint: A code such as en or uk. If empty, the model guesses, which is slower and less sure.
    preset: Provider
    choose: Choose…
    compatible: Another, compatible with OpenAI
    preset_needed: choose one from the list
    model: Model
    model_hint: Its name at the provider, such as qwen3.
    url: Address
    url_hint: The base of its API. Leave it empty for the provider's usual one.
    url_needed: type it in, such as http://127.0.0.1:11434/v1
    title: Title
    title_hint: What people call it here. You may leave it empty.
    more: More settings
    name: Machine name
    name_hint: Lower-case Latin letters, digits, _ and -. It cannot be changed later. If empty, one is made.
    tool_calling: Tools
    probe: Find out by a check
    reply_tokens: Longest reply, in tokens
    default_hint: Leave it empty for the default.
    number_needed: must be a whole number
    history_size: History that it is shown
    history_hint: Such as 64KiB. Leave it empty for the default.
    headers: Extra headers
    headers_hint: "One to a line, as Name: value. A secret belongs in the credential."
    ca: Certificate authority
    ca_hint: PEM certificates to trust beside the system's.

gateway:
  model:
    name_taken: another model has this name
    name_needed: "is needed: the model's name at its provider"
    base: must be the base of the API; remove {{.Route}} from its end
    header_secret: carries a secret, and headers are shown
    pem: must be the text of PEM certificates
    pem_cut: has a certificate that is cut short
    pem_key: must hold certificates alone
    unreachable: "Check its url, and that its server is running"
    key_refused: "Check the key, and that it may use this model"
    unknown: "name at the provider."
    no_api: "has no API at that address"
    busy: "is busy or unavailable"
    unpaid: "has run out of credit"
    untrusted: "If a private authority signed its certificate"
    other_kind: "is for another kind of model"
    no_speech: "has no speech models"
    voice_needed: "is needed: a voice's name at the provider"
    language_code: "must be a language's code in lower case"
    kind_in_use: "take it off that agent first"
