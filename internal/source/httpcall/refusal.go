package httpcall

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// An error in JSON often lists the fields at fault, and a page says all in its first lines.
const (
	maxComplaint = 2000
	maxHeadline  = 200
)

// Refusal tells a model of a status outside 2xx, and what it can do about that.
func (r Reply) Refusal() string {
	return strings.TrimSpace(fmt.Sprintf("The server answered %s\n%s", r.Complaint(), r.advice()))
}

// Complaint is the status and the server's message, without its stack or its page.
func (r Reply) Complaint() string {
	if message := r.message(); message != "" {
		return r.status() + ": " + message
	}
	return r.status() + "."
}

func (r Reply) status() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status)))
}

func (r Reply) advice() string {
	switch status := r.Status; {
	case status/100 == 3:
		return "The redirect was not followed, and the call may have run. The gateway's admin must check the server's address."
	case status == http.StatusUnauthorized:
		return "It refuses the gateway's credential. Do not repeat the call: the gateway's admin must fix this first."
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		if seconds, err := strconv.ParseUint(r.Header.Get("Retry-After"), 10, 32); err == nil {
			return fmt.Sprintf("Try again in %v.", time.Duration(seconds)*time.Second)
		}
		return "Try again later."
	case status >= http.StatusInternalServerError:
		return "If the call changes data it may have done so: check before repeating it."
	default:
		return ""
	}
}

func (r Reply) message() string {
	if to, err := url.Parse(r.Header.Get("Location")); err == nil && r.Status/100 == 3 && *to != (url.URL{}) {
		to.RawQuery = "" // it may repeat the credential
		return "it redirects to " + tool.Shorten(to.String(), maxComplaint)
	}
	body := strings.TrimSpace(r.text())
	switch value := r.JSON(); {
	case value != nil:
		odata := rawjson.Members(value).Object("odata.error").Object("message").Text("value")
		return tool.Shorten(cmp.Or(odata, Reason(value)), maxComplaint)
	case r.isHTML():
		return tool.Shorten(cmp.Or(textWithin(body, "title"), visibleText(body)), maxHeadline)
	case strings.HasPrefix(body, "<"):
		return tool.Shorten(cmp.Or(beforeStack(xmlMessage(body)), visibleText(body)), maxComplaint)
	default:
		return tool.Shorten(beforeStack(body), maxComplaint)
	}
}

func (r Reply) isHTML() bool {
	return r.MediaType == "text/html" || r.MediaType == "" && strings.HasPrefix(http.DetectContentType(r.Body), "text/html")
}

// xmlMessage returns the first message of 1C's exceptions, OData's errors and SOAP's faults.
func xmlMessage(document string) (message string) {
	decoder := xml.NewDecoder(strings.NewReader(document))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for token, err := decoder.Token(); err == nil && message == ""; token, err = decoder.Token() {
		if start, ok := token.(xml.StartElement); ok && slices.Contains([]string{"descr", "message", "faultstring"}, strings.ToLower(start.Name.Local)) {
			_ = decoder.DecodeElement(&message, &start) // one that breaks off has no message
		}
	}
	return strings.TrimSpace(message)
}

// visibleText returns what a browser would show of a page.
func visibleText(page string) string { return textWithin(page, "body") }

func textWithin(page, element string) string {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return ""
	}
	var words []string
	for node := range document.Descendants() {
		if node.Type != html.ElementNode || node.Data != element {
			continue
		}
		for inner := range node.Descendants() {
			if inner.Type == html.TextNode && inner.Parent.Data != "script" && inner.Parent.Data != "style" {
				words = append(words, strings.Fields(inner.Data)...)
			}
		}
		break
	}
	return strings.Join(words, " ")
}
