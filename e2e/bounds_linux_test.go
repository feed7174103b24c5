package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/call"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	textFrame = `{"content":[{"type":"text","text":"…"}]}`
	tooDeep   = "nested deeper than the limit of 10000 levels"
)

var ways = []way{inJSON, inEvents, inGzip, inOldSSE, inJSON.tunnelled(), inEvents.tunnelled(), inGzip.tunnelled(), inOldSSE.tunnelled(), onStdio}

func TestPastTheBoundsOfARequest(t *testing.T) {
	caps := caps{gatewayMiB: 160, time: 10 * time.Second}
	for _, d := range []door{byREST, byModern, byBatch, byOldSSE, byOpening, byChat, byManagement, byAdminMCP} {
		caps.try(t, "size/"+d.name, inJSON, func(tr *trial) {
			send, frame := tr.through(d), strings.Replace(d.frame, "…", `{"a":"…"}`, 1)
			for _, size := range []int{4*mib + 1, 40 * mib} {
				announced, _ := io.ReadAll(padded(frame, size))
				contains(tr.t, send(bytes.NewReader(announced)), "413", "request_size limit of 4MiB")
			}
			for _, size := range []int{4*mib + 1, endless} {
				contains(tr.t, send(padded(frame, size)), "413", "request_size limit of 4MiB")
			}
		})
		caps.try(t, "depth/"+d.name, inJSON, func(tr *trial) {
			before, _, _ := strings.Cut(d.frame, "…")
			send, around := tr.through(d), strings.Count(before, "{")-strings.Count(before, "}")
			for _, depth := range []int{129 - around, 2_000_000} {
				contains(tr.t, send(within(d.frame, nested(depth))), "json_depth limit of 128")
			}
		})
		caps.try(t, "gzip/"+d.name, inJSON, func(tr *trial) {
			// No door unpacks a request, so a bomb is only a body that is not JSON.
			reply := tr.through(d, "Content-Encoding", "gzip")(bomb())
			contains(tr.t, reply, "invalid character")
		})
	}
	caps.try(t, "size/console", inJSON, func(tr *trial) {
		send := tr.through(door{open: asAdmin("POST /login")}, "Content-Type", "application/x-www-form-urlencoded")
		contains(tr.t, send(padded("email=…", endless)), "413", "The form is too large", "up to 16KiB")
	})
	for _, d := range []door{byBatch, byAdminMCP} {
		caps.try(t, "batch/"+d.name, inJSON, func(tr *trial) {
			for _, messages := range []int{101, 2_000_000} {
				contains(tr.t, tr.through(d)(within("[…0]", repeated("0,", messages-1))), "1 to 100 messages")
			}
		})
	}
	for _, d := range []door{byREST, byModern, byInitialize, byChat} {
		caps.try(t, "context/"+d.name, inJSON, func(tr *trial) {
			for _, size := range []int{8*kib + 1, 800 * kib} {
				context, _ := io.ReadAll(padded(`{"a":"…"}`, size))
				contains(tr.t, tr.order(d, "Toolgate-Context", string(context)), "413", "context_size limit of 8KiB")
			}
		})
	}
	caps.try(t, "context/opening", inJSON, func(tr *trial) {
		for _, size := range []int{8*kib + 1, 4*mib - kib} {
			contains(tr.t, tr.through(byOpening)(within(byOpening.frame, padded(`{"a":"…"}`, size))), "413", "context_size limit of 8KiB")
		}
	})
	caps.gatewayMiB = 640 // a document may bring a spec, and so has a wider bound
	caps.try(t, "size/document", inJSON, func(tr *trial) {
		send := tr.through(door{open: asAdmin("POST /api/v1/apply")})
		for _, size := range []int{64*mib + 1, endless} {
			contains(tr.t, send(padded(`{"a":"…"}`, size)), "413", "request_size limit of 64MiB")
		}
	})
}

// bomb unpacks to a GiB of spaces.
func bomb() io.Reader {
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	_, _ = io.Copy(packer, repeated(" ", mib)) // a write to memory does not fail
	_ = packer.Close()
	return repeated(packed.String(), 1024)
}

func TestPastTheBoundsOfAResult(t *testing.T) {
	caps := caps{gatewayMiB: 512, connectorMiB: 448, time: 20 * time.Second}
	for _, by := range append(ways, asAPI, asAPI.tunnelled(), as1C) {
		caps.try(t, "just past/"+by.name, by, func(tr *trial) {
			tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return padded(textFrame, 16*mib+1) })
			for _, d := range []door{byREST, byModern} {
				contains(tr.t, tr.order(d), "result_size limit of 16MiB")
			}
		})
		caps.try(t, "far past/"+by.name, by, func(tr *trial) {
			size, refusal := by.farPast("result_size")
			tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return padded(textFrame, size) })
			contains(tr.t, tr.order(byREST), refusal)
		})
	}
	patient := caps
	patient.time = 45 * time.Second // for a GiB through two pipes
	patient.try(t, "endless line/stdio", onStdio, func(tr *trial) {
		line, writer := io.Pipe()
		go func() { _, _ = io.Copy(writer, padded(textFrame, endless)) }() // until it is closed
		tr.t.Cleanup(func() { _ = writer.Close() })
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return line })
		contains(tr.t, tr.order(byREST), "unknown", "--max-message")
		tr.shop.replaced.Clear()
		check(tr.t, writer.Close()) // the pipes outlive the process that the connector has ended
		tr.buyer.recovers("shop__order", nil)
	})
	for _, by := range append(ways, as1C) {
		caps.try(t, "deep/"+by.name, by, func(tr *trial) {
			for _, depth := range []int{rawjson.MaxDepth, 8_000_000} {
				tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return within(`{"structuredContent":…}`, nested(depth)) })
				contains(tr.t, tr.buyer.call("shop__order", nil, tool.Unknown).Text, tooDeep)
				contains(tr.t, tr.order(byModern), "unknown", tooDeep)
			}
		})
	}
	caps.try(t, "a batch of millions", inJSON, func(tr *trial) {
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return instead{within("[…{}]", repeated("{},", 5_000_000))} })
		contains(tr.t, tr.order(byREST), "not an MCP reply")
	})
	caps.try(t, "text for a model/millions of blocks", inJSON, func(tr *trial) {
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return within(`{"content":[…{}]}`, repeated("{},", 5_000_000)) })
		contains(tr.t, tr.order(byREST), "the limit is 64KiB")
	})
	for _, d := range []door{byREST, byChat} {
		for _, size := range []int{64*kib + 1, 16*mib - kib} {
			caps.try(t, fmt.Sprint("text for a model/", d, "/", size), inJSON, func(tr *trial) {
				tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return within(textFrame, repeated("я", (size+1)/2)) })
				reply := tr.order(d)
				contains(tr.t, reply, `я\n[Cut: `, "the limit is 64KiB")
				if kept := strings.Count(reply, "я") * len("я"); kept > 64*kib || kept < 63*kib {
					tr.t.Errorf("the model is given %d bytes", kept)
				}
			})
		}
	}
	caps.try(t, "body in the log", inJSON, func(tr *trial) {
		for _, size := range []int{4*kib + 1, 4 * mib} {
			tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return padded(textFrame, size) })
			contains(tr.t, tr.through(byREST)(padded(`{"a":"…"}`, size)), "200 OK")
			row := tr.log("")[0]
			equal(tr.t, "the whole sizes", []int{row.ArgumentsSize, row.ResultSize}, []int{size, size})
			for _, kept := range []jsontext.Value{row.Arguments, row.Result} {
				equal(tr.t, "the size kept", len(decode[string](tr.t, string(kept))), 4*kib)
			}
		}
	})
}

// farPast returns a size, and what its refusal names. Stdio has one stream for all replies, so
// the connector reads a long one to its end. An endless one costs the server its process.
func (w way) farPast(setting string) (size int, refusal string) {
	if w.name == onStdio.name {
		return 160 * mib, "--max-message"
	}
	return endless, setting
}

func TestPastTheBoundsOfACatalog(t *testing.T) {
	caps := caps{gatewayMiB: 512, connectorMiB: 448, time: 20 * time.Second}
	var serial atomic.Int64
	tools := func(n int, description string) io.Reader {
		var list strings.Builder
		for range n {
			fmt.Fprintf(&list, `,{"name":"t%d","description":%q,"inputSchema":{"type":"object"}}`, serial.Add(1), description)
		}
		return strings.NewReader(strings.TrimPrefix(list.String(), ","))
	}
	page := func(tools io.Reader) io.Reader {
		return within(fmt.Sprintf(`{"tools":[…],"nextCursor":"%d"}`, serial.Add(1)), tools)
	}
	const tooMany, tooLarge = "tools_per_server limit of 10000", "catalog_size limit"
	for _, by := range ways {
		farSize, farRefusal := by.farPast(tooLarge)
		for _, c := range []struct {
			name, refusal string
			list          result
		}{
			{"one tool too many", tooMany, func() io.Reader { return within(`{"tools":[…]}`, tools(10_001, "")) }},
			{"thirty million tools", tooMany, func() io.Reader { return within(`{"tools":[…0]}`, repeated("0,", 30_000_000)) }},
			{"endless pages", tooMany, func() io.Reader { return page(tools(100, "")) }},
			{"endless large pages", tooLarge, func() io.Reader { return page(tools(1, strings.Repeat("x", mib))) }},
			{"one byte too many", farRefusal, func() io.Reader { return padded(`{"tools":[{"description":"…"}]}`, 64*mib+1) }},
			{"one vast page", farRefusal, func() io.Reader { return padded(`{"tools":[{"description":"…"}]}`, farSize) }},
		} {
			caps.try(t, c.name+"/"+by.name, by, func(tr *trial) {
				contains(tr.t, tr.relist(c.list).Reason, c.refusal)
				tr.relist(usual(mcpwire.MethodListTools))
			})
		}
	}
	for _, by := range []way{inJSON, inOldSSE, onStdio, as1C} {
		caps.try(t, "deep/"+by.name, by, func(tr *trial) {
			contains(tr.t, tr.relist(func() io.Reader { return within(`{"tools":[…]}`, nested(8_000_000)) }).Reason, tooDeep)
			tr.relist(usual(mcpwire.MethodListTools))
		})
	}
	caps.try(t, "millions of tools/1C", as1C, func(tr *trial) {
		for _, n := range []int{10_001, 8_000_000} {
			contains(tr.t, tr.relist(func() io.Reader { return within(`{"tools":[…0]}`, repeated("0,", n-1)) }).Reason, tooMany)
		}
		tr.relist(usual(mcpwire.MethodListTools))
	})
	for _, by := range []way{inJSON, onStdio} {
		caps.try(t, "schema/"+by.name, by, func(tr *trial) {
			for _, c := range []struct {
				refusal string
				schema  result
			}{
				{"schema_size limit of 1MiB", func() io.Reader { return padded(`{"description":"…"}`, mib+1) }},
				{"deeper than 256 levels", func() io.Reader { return nested(9000) }},
				{"schema_size limit of 1MiB", func() io.Reader { return padded(`{"description":"…"}`, 10*mib) }},
			} {
				outcome := tr.relist(func() io.Reader {
					return within(`{"tools":[{"name":"order","inputSchema":{}},{"name":"vast","inputSchema":…}]}`, c.schema())
				})
				equal(tr.t, "tools offered", outcome.Tools, 1)
				contains(tr.t, tr.server("shop").Withheld[0].Reason, c.refusal)
			}
		})
		caps.try(t, "endless empty pages/"+by.name, by, func(tr *trial) {
			tr.setLimits(object{"call_timeout": "3s"})
			contains(tr.t, tr.relist(func() io.Reader { return page(tools(0, "")) }).Reason, "within 3s")
		})
	}
}

// relist has the gateway read another catalog of the shop's.
func (tr *trial) relist(list result) (outcome admin.Check) {
	tr.shop.answers(mcpwire.MethodListTools, list)
	tr.manage("POST /servers/shop/check", nil, &outcome)
	return outcome
}

// Each flood must have exactly as many admitted as its bound allows, and all the rest refused.
func TestPastTheBoundsOfACount(t *testing.T) {
	caps := caps{gatewayMiB: 320, connectorMiB: 128, time: time.Minute}
	for _, d := range []door{byREST, byModern} {
		for _, by := range []way{inJSON, inJSON.tunnelled()} {
			caps.try(t, fmt.Sprint("calls in flight/", d, "/", by), by, func(tr *trial) {
				const refusal = "calls_in_flight limit of 256"
				// The shop answers nobody until each call has either reached it or been refused.
				decided, allDecided := new(atomic.Int64), make(chan struct{})
				decide := func() {
					if decided.Add(1) == 2560 {
						close(allDecided)
					}
				}
				tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader {
					decide()
					<-allDecided
					return usual(mcpwire.MethodCallTool)()
				})
				send := tr.through(d)
				replies := flood(2560, 2560, func() string {
					defer decide()
					return send(d.empty())
				}, refusal, "done") // in this order, since a refusal's random id may spell "done"
				equal(tr.t, "replies", replies, map[string]int{"done": 256, refusal: 2304})
			})
		}
		for _, c := range []struct {
			refusal           string
			fit, atOnce, size int
		}{
			{"waiting_calls limit of 1000", 1000, callers, 100},
			{"waiting_size limit of 64MiB", 64, 2, mib},
		} {
			caps.try(t, c.refusal+"/"+d.name, inJSON, func(tr *trial) {
				tr.setHold("buyer", "shop/order", "0s")
				var serial atomic.Int64 // a repeat would join the call that waits
				send := tr.through(d)
				equal(tr.t, "replies", flood(10*c.fit, c.atOnce, func() string {
					return send(within(d.frame, padded(fmt.Sprintf(`{"a":"%d…"}`, serial.Add(1)), c.size)))
				}, c.refusal, "pending"), map[string]int{"pending": c.fit, c.refusal: 9 * c.fit})
			})
		}
	}
	for opened, d := range map[string]door{"201 Created": byOpening, "serverInfo": byInitialize} {
		caps.try(t, "open conversations/"+d.name, inJSON, func(tr *trial) {
			const refusal = "open_conversations limit of 10000"
			send := tr.through(d)
			equal(tr.t, "replies", flood(30_000, callers, func() string { return send(d.empty()) }, refusal, opened), map[string]int{opened: 10_000, refusal: 20_000})
		})
	}
}

func TestPastTheBoundsOfOldStreams(t *testing.T) {
	caps := caps{gatewayMiB: 640, time: time.Minute}
	caps.try(t, "open streams", inJSON, func(tr *trial) {
		const opened, refusal = "event: endpoint", "open_conversations limit of 10000"
		streams := make(chan io.Closer, 30_000)
		open := func() string {
			response, err := tr.request("GET /sse", nil, bearer(tr.buyer.key)...)
			if err != nil {
				return err.Error()
			}
			if response.StatusCode == http.StatusOK {
				streams <- response.Body
				line, _ := bufio.NewReaderSize(response.Body, 16).ReadString('\n') // a part lacks what the test looks for
				return line
			}
			defer response.Body.Close()
			reply, _ := io.ReadAll(response.Body)
			return string(reply)
		}
		equal(tr.t, "replies", flood(cap(streams), callers, open, opened, refusal), map[string]int{opened: 10_000, refusal: 20_000})
		tr.addAgent("latecomer", "shop/*").call("shop__order", nil, tool.OK) // a change of rights wakes every stream
		check(tr.t, (<-streams).Close())
		eventually(tr.t, "a closed stream's place is free", func() bool { return strings.Contains(open(), opened) })
		tr.stop() // with all of them open
		tr.start()
		for len(streams) > 0 {
			check(tr.t, (<-streams).Close())
		}
	})
	caps.gatewayMiB = 160
	caps.try(t, "open requests on one", inJSON, func(tr *trial) {
		const accepted, refusal = "202 Accepted", "256 open requests, its limit"
		release := make(chan struct{})
		defer close(release)
		tr.setLimits(object{"calls_in_flight": 1000}) // or the bystander would have to wait for them
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader {
			<-release
			return usual(mcpwire.MethodCallTool)()
		})
		send := tr.through(byOldSSE)
		contains(tr.t, send(byInitialize.empty()), accepted)
		var serial atomic.Int64
		equal(tr.t, "replies", flood(2560, callers, func() string {
			return send(within(strings.Replace(callFrame, `"id":1`, fmt.Sprint(`"id":`, serial.Add(1)), 1), strings.NewReader("{}")))
		}, accepted, refusal), map[string]int{accepted: 256, refusal: 2304})
	})
}

// The gateway drains for the longest deadline and 3 s, whatever its calls and callers do.
func TestPastTheBoundsOfADrain(t *testing.T) {
	caps := caps{gatewayMiB: 320, connectorMiB: 128, time: 20 * time.Second}
	// stall returns once a call that begin has made is at the shop, which never answers it.
	stall := func(tr *trial, begin func()) {
		arrived := make(chan struct{}, 1)
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader {
			arrived <- struct{}{}
			return tr.silence()
		})
		begin()
		receive(tr.t, "the call", arrived)
	}
	restart := func(tr *trial, logged tool.Status) {
		if !strings.Contains(tr.output(), "draining") { // a second signal would end it at once
			tr.terminate()
		}
		tr.exits(0)
		tr.start()
		tr.awaitStatus("shop", admin.Online)
		equal(tr.t, "the call in the log", tr.logged("").Status, logged)
	}
	for _, by := range []way{inJSON, inJSON.tunnelled()} {
		for _, d := range []door{byREST, byModern} {
			caps.try(t, fmt.Sprint("a call at its deadline/", d, "/", by), by, func(tr *trial) {
				tr.setLimits(object{"call_timeout": "2s"})
				send, reply := tr.through(d), make(chan string, 1)
				stall(tr, func() { go func() { reply <- send(d.empty()) }() })
				restart(tr, tool.Unknown)
				contains(tr.t, <-reply, "unknown", "timeout of 2s")
			})
		}
		caps.try(t, "a timeout that was lowered/"+by.name, by, func(tr *trial) {
			tr.setLimits(object{"call_timeout": "6s"})
			var ends func(tool.Status) call.Answer
			stall(tr, func() { ends = tr.buyer.begin("shop__order", nil) })
			tr.setLimits(object{"call_timeout": "1s"})
			restart(tr, tool.Unknown)
			contains(tr.t, ends(tool.Unknown).Text, "timeout of 6s")
		})
		caps.try(t, "an approved call/"+by.name, by, func(tr *trial) {
			tr.setLimits(object{"call_timeout": "2s"})
			tr.setHold("buyer", "shop/order", "0s")
			stall(tr, func() {
				tr.manage("POST /approvals/"+tr.buyer.call("shop__order", nil, tool.Pending).CallID+"/approve?wait=0", nil, nil)
			})
			restart(tr, tool.Unknown)
		})
		caps.try(t, "a call that outlasts it/"+by.name, by, func(tr *trial) {
			tr.setLimits(object{"call_timeout": "6s"})
			body, rest := io.Pipe()
			send, reply := tr.through(byREST, "Expect", "100-continue"), make(chan string, 1)
			tr.client.Transport.(*http.Transport).ExpectContinueTimeout = caps.time
			go func() { reply <- send(body) }()
			_, err := io.WriteString(rest, "{") // which returns once the gateway reads the request
			check(tr.t, err)
			tr.terminate()
			tr.await("draining")
			time.Sleep(5 * time.Second) // so that its deadline is 2 s past the drain's end
			stall(tr, func() {
				_, err := io.WriteString(rest, "}")
				check(tr.t, errors.Join(err, rest.Close()))
			})
			restart(tr, tool.Unknown)
			contains(tr.t, <-reply, "EOF")
		})
	}
	caps.try(t, "a caller that does not read", inJSON, func(tr *trial) {
		tr.setLimits(object{"call_timeout": "2s"})
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return padded(textFrame, 15*mib) })
		route, header := byModern.open(tr)
		response, err := tr.request(route, byModern.empty(), header...)
		check(tr.t, err)
		defer response.Body.Close()
		stopped := tr.process
		restart(tr, tool.OK)
		contains(tr.t, stopped.output(), "the drain ended", "call_timeout")
	})
}

// The bounds of time are shortened by their settings, as no test can wait for days.
func TestPastTheBoundsOfTime(t *testing.T) {
	caps := caps{gatewayMiB: 160, connectorMiB: 128, time: 15 * time.Second}
	for _, by := range []way{inEvents, inEvents.tunnelled()} {
		for name, answer := range map[string]func(*trial) io.Reader{
			"silence": (*trial).silence,
			"endless notices": func(*trial) io.Reader {
				return instead{repeated(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`+"\n\ndata: ", endless)}
			},
		} {
			caps.try(t, "deadline/"+name+"/"+by.name, by, func(tr *trial) {
				tr.setLimits(object{"call_timeout": "2s"})
				tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return answer(tr) })
				for _, d := range []door{byREST, byModern} {
					contains(tr.t, tr.order(d), "unknown", "timeout of 2s")
				}
			})
		}
	}
	caps.try(t, "life of a waiting call", inJSON, func(tr *trial) {
		tr.setLimits(object{"approval_timeout": "1s"})
		tr.setHold("buyer", "shop/order", "1m")
		contains(tr.t, tr.buyer.call("shop__order", nil, tool.Expired).Text, "approval_timeout of 1s")
	})
	caps.try(t, "retention", inJSON, func(tr *trial) {
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader { return padded(textFrame, 40*kib) })
		tr.order(byREST, "Idempotency-Key", "once")
		route := "GET /calls/" + tr.logged("").ID
		isWhole := func() bool {
			var answer call.Answer
			tr.manage(route, nil, &answer)
			return len(answer.Text) > 39*kib
		}
		equal(tr.t, "whether the result is stored whole", isWhole(), true)
		tr.setLimits(object{"result_retention": "10ms"})
		eventually(tr.t, "the result is cut", func() bool { return !isWhole() })
		tr.setLimits(object{"log_retention": "10ms"})
		eventually(tr.t, "the call is forgotten", func() bool { return len(tr.log("")) == 0 })
	})
	caps.try(t, "idle conversation", inJSON, func(tr *trial) {
		tr.buyer.in("visit").call("shop__order", nil, tool.OK)
		tr.setLimits(object{"session_idle": "1s"})
		eventually(tr.t, "its session is closed", func() bool { return tr.shop.ended.Load() == 1 })
		tr.setLimits(object{"session_idle": "1s", "conversation_life": "1s"})
		// To ask the gateway would be a use of the conversation.
		db := tr.openDatabase("ro")
		defer db.Close()
		eventually(tr.t, "it is forgotten", func() bool {
			return errors.Is(db.QueryRowContext(tr.t.Context(), `SELECT id FROM conversations`).Scan(new(string)), sql.ErrNoRows)
		})
	})
	caps.try(t, "probe", inJSON, func(tr *trial) {
		tr.setLimits(object{"probe_online": "1s", "probe_offline": "1s", "probe_timeout": "1s", "call_timeout": "2s"})
		tr.relist(usual(mcpwire.MethodListTools)) // so that the probe is the timer's, and not that of the new limits
		tr.shop.answers(mcpwire.MethodPing, tr.silence)
		tr.shop.answers(mcpwire.MethodListTools, tr.silence)
		contains(tr.t, tr.awaitStatus("shop", admin.Offline).Reason, "within 1s")
		tr.shop.replaced.Clear()
		tr.awaitStatus("shop", admin.Online)
	})
	caps.try(t, "drain", inJSON.tunnelled(), func(tr *trial) {
		tr.setLimits(object{"call_timeout": "2s"})
		tr.shop.answers(mcpwire.MethodCallTool, func() io.Reader {
			_ = tr.connector.cmd.Process.Signal(syscall.SIGTERM) // or it will not be seen to exit
			return tr.silence()
		})
		contains(tr.t, tr.order(byREST), "unknown", "timeout of 2s")
		tr.connector.exits(0)
		tr.awaitStatus("shop", admin.Offline)
		tr.connect()
	})
	caps.time = 30 * time.Second // for the defaults: 15 s to notice, and at most 10 s to redial
	caps.try(t, "ping and redial", inJSON.tunnelled(), func(tr *trial) {
		check(tr.t, tr.connector.cmd.Process.Signal(syscall.SIGSTOP))
		tr.await("the connector stopped answering pings")
		tr.awaitStatus("shop", admin.Offline)
		check(tr.t, tr.connector.cmd.Process.Signal(syscall.SIGCONT))
		tr.awaitStatus("shop", admin.Online)
	})
}

// silence is a result that does not come while the trial lasts.
func (tr *trial) silence() io.Reader {
	<-tr.t.Context().Done()
	return http.NoBody
}
