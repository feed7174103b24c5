version: 1

credentials:
  demo-printer:
    type: bearer
    token: ${PRINTER_TOKEN}

servers:
  schedule:
    title: Schedule
    description: The clinic's doctors, their free times and their bookings.
    transport: tunnel
    token: ${SCHEDULE_TOKEN}
  printer:
    title: Front desk printer
    description: Prints tickets for patients.
    url: ${PRINTER_URL}
    credential: demo-printer

agents:
  reception:
    title: Reception
    description: Books and cancels appointments, and prints tickets.
    hold: 3s # short, so that one terminal can both call and approve
    grants:
      schedule/*: allow
      schedule/cancel_booking: confirm
      printer/*: allow
  website:
    title: Website chat
    description: Tells visitors who works here and when there is room.
    grants:
      schedule/list_doctors: allow
      schedule/free_slots: allow
      schedule/cancel_booking: deny
