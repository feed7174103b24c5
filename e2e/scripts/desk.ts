// The tools that the console's tests show. Each has words for people beside its machine names.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { defineTool } from "toolgate";

const note = (entry: string) => appendFileSync(join(import.meta.dirname, "journal"), `${entry}\n`);

export const freeSlots = defineTool({
  name: "free_slots",
  title: "Find free times",
  description: "Free appointment times of one doctor.",
  input: { doctor_code: { type: "string", description: "Doctor" } },
  readOnly: true,
  run: () => ["10:00", "11:30"],
});

export const cancelBooking = defineTool({
  name: "cancel_booking",
  title: "Cancel a booking",
  description: "Frees the time and tells the patient.",
  input: { booking_no: { type: "integer", description: "Booking number" } },
  run({ booking_no }) {
    note(`cancelled ${booking_no}`);
    return `Booking ${booking_no} is cancelled.`;
  },
});

export const sendReminders = defineTool({
  name: "send_reminders",
  title: "Send reminders",
  description: "Ends the process before it answers.",
  run: () => process.exit(7),
});

export const bookCourse = defineTool({
  name: "book_course",
  title: "Book a course of visits",
  description: "Books several visits for one patient.",
  input: {
    type: "object",
    required: ["patient_card", "visit_list"],
    properties: {
      patient_card: {
        type: "object",
        title: "Patient",
        required: ["full_name"],
        properties: {
          full_name: { type: "string", title: "Name" },
          policy_no: { type: "integer", title: "Policy" },
          home_phone: { type: "string", title: "Phone" },
        },
      },
      visit_list: {
        type: "array",
        title: "Visit",
        items: {
          type: "object",
          properties: {
            visit_kind: { title: "Kind", enum: ["checkup", "cleaning", "filling"] },
            length_min: { type: "number", title: "Minutes" },
          },
        },
      },
      tag_list: { type: "array", title: "Tag", items: { type: "string" } },
    },
  },
  run(course) {
    note(JSON.stringify(course, (_, value) => (typeof value === "bigint" ? `${value}n` : value)));
    return "The course is booked.";
  },
});
