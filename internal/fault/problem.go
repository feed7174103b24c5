package fault

import "net/http"

// ProblemType is the media type of a [Problem].
const ProblemType = "application/problem+json"

// A Problem is an error as the API sends it (RFC 9457).
type Problem struct {
	Title  string   `json:"title"`
	Status int      `json:"status"`
	Code   Code     `json:"code" doc:"The stable name of this kind of error."`
	Detail string   `json:"detail"`
	Errors []Detail `json:"errors,omitempty" doc:"What is wrong with the document, place by place."`
}

// Problem returns the error as the API sends it.
func (e *Error) Problem() *Problem {
	status := e.Code.HTTPStatus()
	return &Problem{Title: http.StatusText(status), Status: status, Code: e.Code, Detail: e.Message, Errors: e.Details}
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus tells the API's framework which status to send.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType tells the API's framework which media type to send.
func (*Problem) ContentType(string) string { return ProblemType }
