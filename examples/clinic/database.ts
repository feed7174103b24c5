import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";

export const db = new Database(process.env.CLINIC_DB ?? join(import.meta.dirname, "clinic.db"));

// Wait for the clinic's other programs, which write to the same file.
db.exec("PRAGMA busy_timeout = 5000");
db.exec(readFileSync(join(import.meta.dirname, "schema.sql"), "utf8"));
