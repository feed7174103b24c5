package tool

// A Status is where a call stands.
type Status string

// The statuses of a call.
const (
	// Running: it is about to be sent, or its answer is awaited.
	Running Status = "running"
	// OK and Error: the tool ran and said so.
	OK    Status = "ok"
	Error Status = "error"
	// Unknown: it was sent and no answer came. It may have run.
	Unknown Status = "unknown"

	// With any of these, it did not run.

	Denied      Status = "denied"
	Withdrawn   Status = "withdrawn"
	Invalid     Status = "invalid"
	Limited     Status = "limited"
	Unavailable Status = "unavailable"
)

// Final reports whether the call is over.
func (s Status) Final() bool { return s != Running }

// Statuses lists them all.
func Statuses() []Status {
	return []Status{Running, OK, Error, Unknown, Denied, Withdrawn, Invalid, Limited, Unavailable}
}
