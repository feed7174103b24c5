package toolsts_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestOfficialClientListsAndCalls(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		argv := open(t, runtime, project(t, files{"tools.ts": `import { defineTool } from "toolgate";
			export const helper = 1;
			export const a = defineTool({ name: "a", title: "First", description: "Reads.", readOnly: true, run: () => "read" });
			export default [a, defineTool({ name: "b", description: "Writes.", run() {} })];`})).Command()
		transport := &mcp.CommandTransport{Command: exec.CommandContext(t.Context(), argv[0], argv[1:]...)}
		client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
		must(t, err)
		defer func() { must(t, client.Close()) }()

		list, err := client.ListTools(t.Context(), nil)
		must(t, err)
		var listed []string
		for _, tool := range list.Tools {
			listed = append(listed, fmt.Sprintf("%s %q %t", tool.Name, tool.Title, tool.Annotations.ReadOnlyHint))
		}
		equal(t, strings.Join(listed, ", "), `a "First" true, b "" false`)
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "a"})
		must(t, err)
		equal(t, result.Content[0].(*mcp.TextContent).Text, "read")
	})
}

func TestEachMessageGetsTheProtocolsOwnAnswer(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `export default tool("echo")`)
		for _, step := range [][2]string{
			{request(1, "initialize", `{"protocolVersion":"2025-03-26"}`), `"protocolVersion":"2025-03-26"`},
			{request(1, "initialize", `{"protocolVersion":"2025-06-18"}`), `"protocolVersion":"2025-06-18"`},
			{request(1, "initialize", `{"protocolVersion":"2099-01-01"}`), `"protocolVersion":"2025-11-25"`},
			{"\uFEFF" + request(`"x"`, "ping", `{}`) + "\r\n", `"id":"x","result":{}`},
			{request(1, "constructor", `{}`), `"code":-32601`},
			{callOf(1, "missing", `{}`), `"code":-32602`},
			{callOf(1, "echo", `[]`), `"code":-32602`},
			{`{"jsonrpc":`, `"id":null,"error":{"code":-32700`},
			{`null`, `"code":-32600`},
			{`[]`, `"code":-32600`},
			{`{"id":4}`, `"id":4,"error":{"code":-32600`},
		} {
			s.send(step[0])
			contains(t, s.next(), step[1])
		}
	})
}

func TestDiscoverIsRefusedWhileTheToolsStillLoad(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		t.Parallel() // it waits out the time to finish
		s := serve(t, runtime, `await new Promise(() => {});`)
		s.send(request(1, "server/discover", `{}`))
		contains(t, s.next(), `"code":-32601`)
	})
}

func TestReturnedValuesBecomeResults(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `export default tool("eval", { code: "string" }, ({ code }) => (0, eval)(code))`)
		const text = `{"content":[{"type":"text","text":`
		for code, want := range map[string]string{
			`'plain'`:                           text + `"plain"}]}`,
			`undefined`:                         text + `"Done."}]}`,
			`({ a: 1 })`:                        text + `"{\"a\":1}"}],"structuredContent":{"a":1}}`,
			`[1, 2]`:                            text + `"[1,2]"}],"structuredContent":{"result":[1,2]}}`,
			`0`:                                 text + `"0"}],"structuredContent":{"result":0}}`,
			`null`:                              text + `"null"}],"structuredContent":{"result":null}}`,
			`new Map([['a', new Set([1])]])`:    text + `"{\"a\":[1]}"}],"structuredContent":{"a":[1]}}`,
			`'😀'.slice(0, 1)`:                   text + "\"\uFFFD\"}]}",
			`throw new Error('No such doctor')`: text + `"No such doctor"}],"isError":true}`,
			`({ e: new Error('x') })`:           text + `"{\"e\":{\"name\":\"Error\",\"message\":\"x\"}}"}],"structuredContent":{"e":{"name":"Error","message":"x"}}}`,
			`/a/i`:                              text + `"\"/a/i\""}],"structuredContent":{"result":"/a/i"}}`,
			`new URLSearchParams('a=b')`:        text + `"{\"a\":\"b\"}"}],"structuredContent":{"a":"b"}}`,
			`[Promise.resolve(1)]`:              text + `"The tool ran, but its result cannot be written as JSON."}],"isError":true}`,
			`throw 'bare'`:                      text + `"bare"}],"isError":true}`,
			`throw null`:                        text + `"The tool failed and gave no reason."}],"isError":true}`,
			`const a = []; a.push(a); a`:        text + `"The tool ran, but its result cannot be written as JSON."}],"isError":true}`,
		} {
			equal(t, s.ask(callOf(1, "eval", fmt.Sprintf(`{"code":%q}`, code))), want)
		}
	})
}

func TestDataPassesUnchanged(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `BigInt.prototype.toJSON = function () { return String(this) };
			export default [tool("echo"), tool("types", {}, (args) => Object.values(args).map((v) => typeof v).join())]`)
		const args = `{"order":7300000000000000123,"low":-9007199254740993,"safe":9007199254740991,` +
			`"text":"\\\" 7300000000000000123 \\","fraction":0.30000000000000004,"__proto__":[18446744073709551616]}`
		s.send(callOf("9007199254740993", "echo", args))
		contains(t, s.next(), `"id":9007199254740993,`, `"structuredContent":`+args)
		equal(t, s.call("echo", args), args)
		equal(t, s.call("types", args), "bigint,bigint,number,string,number,object")

		large := `{"text":"` + strings.Repeat("ї😀\u2028", 200_000) + `"}`
		if s.call("echo", large) != large {
			t.Error("a text of many chunks came back changed")
		}
	})
}

func TestCallsRunTogetherWithProgressAndCancellation(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `let aborted = 0;
			export const wait = tool("wait", {}, (_, { signal, progress }) => new Promise((resolve) => {
				signal.onabort = () => { aborted++; progress(9); resolve("late") };
				progress(1, 3, "first"); progress(1); progress("second");
			}));
			export const who = tool("who", {}, (_, { agent, conversation, progress }) => {
				progress(1);
				return [agent, conversation, aborted].join();
			});`)
		s.send(request(7, "tools/call", `{"name":"wait","_meta":{"progressToken":0}}`))
		contains(t, s.next(), `{"progressToken":0,"progress":1,"total":3,"message":"first"}`)
		contains(t, s.next(), `{"progressToken":0,"progress":2,"message":"second"}`)

		s.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"7"}}`)
		equal(t, s.call("who", `{}`), ",,0")
		s.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
		s.send(request(8, "tools/call", `{"name":"who","_meta":{"dev.toolgate/caller":{"agent":"desk","conversation":"c1"}}}`))
		equal(t, s.text(), "desk,c1,1")
	})
}
