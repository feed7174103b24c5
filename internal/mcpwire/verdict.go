package mcpwire

import "toolgate/internal/rawjson"

// A Verdict is a connector's word on a request that its own child process
// never answered. It travels in the error's data, so it works on every
// transport, and other clients read an ordinary error.
type Verdict string

const (
	// NotRun says that the request never reached the process.
	NotRun Verdict = "unavailable"
	// Lost says that the process took the request, and then died or gave a reply that cannot be read.
	Lost Verdict = "unknown"
)

// Errorf returns an error that carries the verdict.
func (v Verdict) Errorf(format string, args ...any) *Error {
	e := Errorf(CodeInternal, format, args...)
	status := rawjson.Object{}.With("status", rawjson.Quote(string(v)))
	e.Data = rawjson.Object{}.With(MetaOutcome, status.JSON()).JSON()
	return e
}

// Verdict returns the verdict that the error carries, or "".
func (e *Error) Verdict() Verdict {
	return Verdict(rawjson.Members(e.Data).Object(MetaOutcome).Text("status"))
}
