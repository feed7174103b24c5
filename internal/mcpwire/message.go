// Package mcpwire reads and writes MCP on raw JSON: messages, revisions,
// headers and event streams. It holds no state and decides nothing.
//
// The official SDK decodes into Go types, which rounds large numbers, drops
// unknown fields and fails on unknown content. A relay may do none of that.
package mcpwire

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// A Message is a JSON-RPC request, notification or response.
type Message struct {
	ID     jsontext.Value // nil in a notification
	Method string         // "" in a response
	Params rawjson.Object
	Result jsontext.Value
	Error  *Error
}

// IsRequest reports whether the message awaits a response.
func (m Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// IsResponse reports whether the message answers a request.
func (m Message) IsResponse() bool { return m.Method == "" }

// Decode reads what a server sent, as tolerantly as the official clients do.
// The message aliases data. A response that is too deep to read becomes an error with its id.
func Decode(data []byte) (Message, error) {
	m, err := decode(data)
	if err != nil {
		if standIn, found := tooDeepReply(data); found {
			return standIn, nil
		}
	}
	return m, err
}

func decode(data []byte) (Message, error) {
	object, err := rawjson.ParseObject(data)
	if err != nil {
		return Message{}, err
	}
	m := messageOf(object)
	if m.IsResponse() && m.Result == nil && m.Error == nil {
		return Message{}, errors.New("not a JSON-RPC message")
	}
	return m, nil
}

// tooDeepReply returns the error that stands in for a response nested past
// [rawjson.MaxDepth], so that its caller learns why at once. Any other data has none.
func tooDeepReply(data []byte) (_ Message, found bool) {
	var o rawjson.Outline
	if o.Add(data); !o.TooDeep() {
		return Message{}, false
	}
	m, err := decode(o.Text)
	if err != nil || !m.IsResponse() {
		return Message{}, false
	}
	return Message{ID: m.ID, Error: Lost.Errorf("%v", rawjson.ErrTooDeep)}, true
}

// DecodeStrict reads what a client sent. With an error it returns the
// message's id, if that could be read.
func DecodeStrict(data []byte, maxDepth int) (Message, *Error) {
	object, err := rawjson.ParseStrictObject(data, maxDepth)
	if errors.Is(err, rawjson.ErrNotObject) {
		return Message{}, Errorf(CodeInvalidRequest, "A JSON-RPC message must be an object.")
	}
	if err != nil {
		return Message{}, Errorf(CodeParse, "The request could not be read: %v.", err)
	}
	m := messageOf(object)
	switch params := object.Get("params"); {
	case (m.ID != nil || !m.IsResponse() && object.Get("id") != nil) && !IsIdentifier(m.ID):
		return Message{}, Errorf(CodeInvalidRequest, `"id" must be a string or an integer.`)
	case object.Text("jsonrpc") != "2.0":
		return m, Errorf(CodeInvalidRequest, `"jsonrpc" must be "2.0".`)
	case m.IsResponse() && m.Result == nil && m.Error == nil:
		return m, Errorf(CodeInvalidRequest, `"method" must be a string.`)
	case !rawjson.IsAbsent(params) && m.Params == nil:
		return m, Errorf(CodeInvalidRequest, `"params" must be an object.`)
	}
	return m, nil
}

func messageOf(object rawjson.Object) Message {
	m := Message{Method: object.Text("method"), Params: object.Object("params"), Result: object.Get("result")}
	if id := object.Get("id"); !rawjson.IsAbsent(id) {
		m.ID = id
	}
	if e := object.Object("error"); e != nil {
		code, _ := strconv.Atoi(string(e.Get("code")))
		m.Error = &Error{Code: code, Message: e.Text("message"), Data: e.Get("data")}
	}
	return m
}

// IsIdentifier reports whether v can be a request's id or a progress token.
func IsIdentifier(v jsontext.Value) bool {
	return v.Kind() == '"' || v.Kind() == '0' && !bytes.ContainsAny(v, ".eE")
}

// Encode returns the message as JSON on one line.
func (m Message) Encode() []byte {
	const envelope = 128
	data := append(make([]byte, 0, envelope+m.Params.Size()+len(m.Result)), `{"jsonrpc":"2.0"`...)
	add := func(name string, value jsontext.Value) { data = append(append(data, name...), value...) }
	if m.ID != nil {
		add(`,"id":`, m.ID)
	} else if m.IsResponse() {
		add(`,"id":`, jsontext.Value("null"))
	}
	switch {
	case !m.IsResponse():
		add(`,"method":`, rawjson.Quote(m.Method))
		if m.Params != nil {
			data = m.Params.Append(append(data, `,"params":`...))
		}
	case m.Error != nil:
		add(`,"error":`, m.Error.json())
	default:
		add(`,"result":`, m.Result)
	}
	return oneLine(append(data, '}'))
}

// oneLine blanks line breaks in place. In valid JSON they are only spacing.
func oneLine(data []byte) []byte {
	if bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	for i, c := range data {
		if c == '\n' || c == '\r' {
			data[i] = ' '
		}
	}
	return data
}

// The error codes of JSON-RPC and of MCP.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
)

// An Error is the error member of a response.
type Error struct {
	Code    int
	Message string
	Data    jsontext.Value
}

// Errorf returns an error with a formatted message.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return fmt.Sprintf("%s (MCP error %d)", e.Message, e.Code) }

func (e *Error) json() jsontext.Value {
	object := rawjson.Object{}.With("code", rawjson.Int(int64(e.Code))).With("message", rawjson.Quote(e.Message))
	if e.Data != nil {
		object = object.With("data", e.Data)
	}
	return object.JSON()
}
