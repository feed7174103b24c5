-- The times at which each doctor sees patients, Monday to Friday.
CREATE TABLE IF NOT EXISTS hours (
  doctor TEXT NOT NULL,
  time   TEXT NOT NULL,
  PRIMARY KEY (doctor, time)
);

CREATE TABLE IF NOT EXISTS bookings (
  id        INTEGER PRIMARY KEY,
  doctor    TEXT NOT NULL,
  date      TEXT NOT NULL,
  time      TEXT NOT NULL,
  patient   TEXT NOT NULL,
  booked_by TEXT NOT NULL,
  -- This is what prevents double booking, whoever writes.
  UNIQUE (doctor, date, time)
);

INSERT INTO hours (doctor, time)
SELECT * FROM (VALUES
  ('dentist', '09:00'), ('dentist', '10:00'), ('dentist', '11:30'),
  ('therapist', '14:00'), ('therapist', '15:00'))
WHERE NOT EXISTS (SELECT 1 FROM hours);
