import { defineTool } from "toolgate";
import { db } from "./database.ts";

const doctor = { type: "string", title: "Doctor", description: "A speciality, such as dentist." } as const;
const date = { type: "string", title: "Day", description: "YYYY-MM-DD" } as const;

export const freeSlots = defineTool({
  name: "free_slots",
  title: "Free times",
  description: "Lists the free appointment times of one doctor on one day. Use it before book_slot.",
  input: {
    doctor,
    date,
    limit: { type: "integer", description: "The most times to list.", minimum: 1, maximum: 50, default: 10 },
  },
  readOnly: true,
  run({ doctor, date, limit }) {
    const booked = column("SELECT time FROM bookings WHERE doctor = ? AND date = ?", doctor, date);
    const free = hours(doctor, date).filter((time) => !booked.includes(time));
    return { slots: free.slice(0, limit) };
  },
});

export const bookSlot = defineTool({
  name: "book_slot",
  title: "Book a time",
  description: "Books a time that free_slots gave. Use it when the patient has chosen. Fails if it is taken.",
  input: {
    doctor,
    date,
    time: { type: "string", title: "Time", description: "HH:MM" },
    patient: { type: "string", title: "Patient", description: "The patient's full name.", minLength: 1 },
  },
  run({ doctor, date, time, patient }, { agent }) {
    if (!hours(doctor, date).includes(time)) {
      throw new Error(`The ${doctor} sees nobody at ${time} on ${date}. Ask free_slots for the times.`);
    }
    // One statement decides. Looking first and then inserting would let two callers both find the time free.
    const { changes, lastInsertRowid } = db
      .prepare(
        `INSERT INTO bookings (doctor, date, time, patient, booked_by) VALUES (?, ?, ?, ?, ?)
         ON CONFLICT (doctor, date, time) DO NOTHING`,
      )
      .run(doctor, date, time, patient, agent);
    if (changes === 0) throw new Error(`${time} on ${date} is already taken. Offer another free time.`);
    return { booking: lastInsertRowid, doctor, date, time };
  },
});

/** Returns the times at which a doctor works on a day, booked or not. */
function hours(doctor: string, date: string): string[] {
  const times = column("SELECT time FROM hours WHERE doctor = ? ORDER BY time", doctor);
  if (times.length === 0) {
    const known = column("SELECT DISTINCT doctor FROM hours ORDER BY doctor");
    throw new Error(`There is no doctor "${doctor}". Choose from: ${known.join(", ")}.`);
  }
  // A day must have one spelling, or 30 February would book 2 March a second time.
  const day = new Date(date);
  if (!/^\d{4}-/.test(date) || day.toJSON()?.slice(0, 10) !== date) {
    throw new Error(`"${date}" is not a day in the form YYYY-MM-DD.`);
  }
  const weekend = day.getUTCDay() === 0 || day.getUTCDay() === 6;
  return weekend ? [] : times;
}

function column(sql: string, ...values: string[]): string[] {
  return db.prepare(sql).pluck().all(values) as string[];
}
