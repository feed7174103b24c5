package toolsts_test

import (
	"strings"
	"testing"
)

const unfit = "error: The arguments do not fit. "

func TestShortFormBecomesJSONSchema(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `export default [
			tool("keywords", { type: "string", description: "string?", properties: { type: "object?" } }),
			tool("nested", {
				kinds: { type: "string[]?", enum: ["a"], title: "Kinds", minItems: 1 },
				lines: { type: "array", items: { id: "bigint" } },
			}),
			tool("schema", { type: "object", properties: { type: { const: 1 } }, "x-own": true }),
		]`)
		contains(t, s.ask(request(1, "tools/list", `{}`)),
			`{"type":"object","properties":{"type":{"type":"string"},"description":{"type":"string"},"properties":{"type":"object"}},`+
				`"required":["type"],"additionalProperties":false},"annotations":{"readOnlyHint":false}`,
			`"kinds":{"type":"array","items":{"type":"string","enum":["a"]},"title":"Kinds","minItems":1}`,
			`"lines":{"type":"array","items":{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],`,
			`"inputSchema":{"type":"object","properties":{"type":{"const":1}},"x-own":true}`)
	})
}

func TestArgumentsAreCheckedWithNoGateway(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `export default [
			tool("short", {
				constructor: "string",
				limit: { type: "integer", default: 10, maximum: 50 },
				kind: { type: "string?", enum: ["a", "b"] },
				code: { type: "string?", pattern: "^\\p{L}+$", maxLength: 2 },
				lines: { type: "object[]?", properties: { n: "number" } },
			}),
			tool("big", { id: "bigint" }, ({ id }) => id + 1n),
			tool("schema", { type: "object", properties: { a: { type: ["string", "null"] } }, required: ["a"] }),
		]`)
		for args, want := range map[string]string{
			`{"constructor":"","kind":null,"code":"𝒜𝒜"}`: `{"constructor":"","code":"𝒜𝒜","limit":10}`,
			`{}`:                                    "constructor: is required",
			`{"constructor":null}`:                  "constructor: must be string, not null",
			`{"constructor":"","limit":1.5}`:        "limit: must be integer, not number",
			`{"constructor":"","limit":51}`:         "limit: must be at most 50",
			`{"constructor":"","kind":"c"}`:         `kind: must be one of "a", "b"`,
			`{"constructor":"","code":"ab1"}`:       "code: must be at most 2 characters long; code: must match",
			`{"constructor":"","lines":[{"n":""}]}`: "lines.0.n: must be number, not string",
			`{"constructor":"","limt":1}`:           "limt: is not one of the parameters",
		} {
			if !strings.HasPrefix(want, "{") {
				want = unfit + want
			}
			contains(t, s.call("short", args), want)
		}
		equal(t, s.call("big", `{"id":1}`), "2")
		equal(t, s.call("big", `{"id":7300000000000000123}`), "7300000000000000124")
		equal(t, s.call("schema", `{"a":null,"b":1}`), `{"a":null,"b":1}`)
		equal(t, s.call("schema", `{}`), unfit+"a: is required.")
	})
}

func TestZodDescribesAndParses(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		entry := project(t, files{"tools.ts": header + `import { z } from "zod"; import { z as old } from "zod/v3";
			export default [
				tool("zod", z.object({ name: z.string().describe("Who").transform(async (s) => s.length), n: z.number().default(2) })),
				tool("date", z.object({ at: z.date() })),
				tool("text", z.string()),
				tool("old", old.object({})),
				tool("mixed", { a: z.string() }),
			]`})
		install(t, entry, "zod")
		s := start(t, open(t, runtime, entry))
		contains(t, s.ask(request(1, "tools/list", `{}`)), `"description":"Who"`, `"required":["name"]`)
		contains(t, s.call("zod", `{"name":"abc"}`), `"name":3`, `"n":2`)
		contains(t, s.call("zod", `{"name":1}`), unfit+"name: ")
		_, log := s.finish()
		contains(t, log, "cannot give a JSON Schema: Date", "must describe an object", "Zod 4.2 or newer", "input.a: is a library's schema")
	})
}

func TestBadToolIsWithheldAndTheRestWork(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		reasons := map[string]string{
			`tool("a", { day: "date" })`:                                 `input.day: has the unknown type "date"`,
			`tool("b", { item: { type: "string", qty: "integer" } })`:    `input.item: has the unknown key "qty"`,
			`tool("c", { n: { type: "integer", default: "1" } })`:        "input.n.default: must be integer",
			`tool("d", { n: { type: "integer", enum: ["1"] } })`:         "input.n.enum: must be integer",
			`tool("e", { s: { type: "string", pattern: "(" } })`:         "Invalid regular expression",
			`tool("f", { type: "object", properties: { a: "string" } })`: "input.properties.a must be a schema",
			`tool("g", { type: "object", size: "integer" })`:             `input.size is not a keyword`,
			`tool("h", {}, "run")`:                                       "it needs a run function",
			`defineTool({ name: "i", inputSchema: {} })`:                 `"inputSchema" is not one of`,
			`defineTool()`:  "it needs a name",
			`{ name: "j" }`: "it was not made by defineTool",
		}
		source := `export default [tool("good")`
		for definition := range reasons {
			source += "," + definition
		}
		s := serve(t, runtime, source+"]")
		equal(t, strings.Count(s.ask(request(1, "tools/list", `{}`)), `"inputSchema"`), 1)
		equal(t, s.call("good", `{}`), `{}`)
		_, log := s.finish()
		for _, reason := range reasons {
			contains(t, log, "is withheld: "+reason)
		}
	})
}

func TestWithheldToolsAreListedOnRequestWithNoForeignWords(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		s := serve(t, runtime, `const fail = () => { throw new Error("/srv/private") };
			export default [tool("typo", { n: "int" }), tool(""), tool("getter", { get n() { fail() } }),
				tool("library", { "~standard": { vendor: "v", jsonSchema: { input: fail } } })]`)
		equal(t, s.ask(request(1, "tools/list", `{}`)), `{"tools":[]}`)
		listed := s.ask(request(1, "tools/list", `{"_meta":{"dev.toolgate/withheld":true}}`))
		contains(t, listed, `{"name":"typo","inputSchema":{"type":"object"},"_meta":{"dev.toolgate/withheld":"input.n: has the unknown type`,
			`"name":"export default[1]"`, "see the connector's log", "this v schema cannot give")
		equal(t, strings.Contains(listed, "private"), false)
		s.send(callOf(1, "typo", `{}`))
		contains(t, s.next(), `"code":-32602`)
	})
}
