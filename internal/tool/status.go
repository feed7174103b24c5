package tool

// A Status is where a call stands.
type Status string

// The statuses of a call.
const (
	// Pending: it waits for a person. Approved: it waits for its server.
	Pending  Status = "pending"
	Approved Status = "approved"
	// Running: it is about to be sent, or its answer is awaited.
	Running Status = "running"
	// OK and Error: the tool ran and said so.
	OK    Status = "ok"
	Error Status = "error"
	// Unknown: it was sent and no answer came. It may have run.
	Unknown Status = "unknown"

	// With any of these, it did not run.

	Denied      Status = "denied"
	Rejected    Status = "rejected"
	Expired     Status = "expired"
	Withdrawn   Status = "withdrawn"
	Invalid     Status = "invalid"
	Limited     Status = "limited"
	Unavailable Status = "unavailable"
)

// Final reports whether the call is over.
func (s Status) Final() bool { return s != Pending && s != Approved && s != Running }

// Statuses lists them all.
func Statuses() []Status {
	return []Status{Pending, Approved, Running, OK, Error, Unknown, Denied, Rejected, Expired, Withdrawn, Invalid, Limited, Unavailable}
}
