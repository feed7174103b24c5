version: 1

settings:
  refuse_private_addresses: true
  limits: {request_size: 2MiB, json_depth: 64, log_retention: 7d}

credentials:
  crm-token:
    type: bearer
    token: ${CRM_TOKEN}
  stock:
    type: basic
    username: Склад
    password: 007

servers:
  crm:
    title: Café CRM
    description: |
      Customers and their orders.
      Prices look like $${amount}.
    url: https://crm.example.com/mcp
    credential: crm-token
    only: [find_client, add_note]
    timeout: 90s
  schedule:
    transport: tunnel # its token is generated
    only: []
    prefix: ""
    log: metadata

agents:
  reception:
    key: "${RECEPTION_KEY}"
    grants:
      crm/*: allow
      crm/add_note: {right: deny}
