// Checked by `npm run typecheck`, and never run.
import { type Arguments, defineTool, type Input, type Tool } from "toolgate";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `gives(input).exactly<T>(true)` compiles only if run's arguments are T. */
declare function gives<const I extends Input>(input: I): { exactly<T>(same: Same<Arguments<I>, T>): void };

gives({ a: "string", b: "integer?", c: "boolean", d: "number[]", e: "string[]?", f: "bigint" }).exactly<{
  a: string;
  b?: number;
  c: boolean;
  d: number[];
  e?: string[];
  f: bigint;
}>(true);

gives({
  day: { type: "string", title: "Day", description: "YYYY-MM-DD" },
  kind: { type: "string?", enum: ["first", "repeat"] },
  floors: { type: "integer[]", enum: [1, 2] },
  note: { type: "string", optional: true },
  limit: { type: "integer?", default: 10 },
}).exactly<{ day: string; kind?: "first" | "repeat"; floors: (1 | 2)[]; note?: string; limit: number }>(true);

gives({
  address: { city: "string", flat: "integer?" },
  lines: { type: "array", items: { sku: "string" } },
  payer: { type: "object?", properties: { name: "string" } },
  extra: "object",
}).exactly<{
  address: { city: string; flat?: number };
  lines: { sku: string }[];
  payer?: { name: string };
  extra: Record<string, unknown>;
}>(true);

// Parameters named like keywords.
gives({ type: "string", description: "string?", properties: "object", required: "boolean" }).exactly<{
  type: string;
  description?: string;
  properties: Record<string, unknown>;
  required: boolean;
}>(true);
gives({ type: { type: "object" }, room: { type: { type: "integer" }, default: "boolean" } }).exactly<{
  type: Record<string, unknown>;
  room: { type: number; default: boolean };
}>(true);

gives({
  type: "object",
  properties: {
    type: { enum: ["a", "b"] },
    note: { type: ["string", "null"] },
    rows: {
      type: "array",
      items: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] },
    },
    id: { anyOf: [{ type: "string" }, { const: 0 }] },
    linked: { $ref: "#/$defs/linked" },
  },
  required: ["type", "rows"],
}).exactly<{
  type: "a" | "b";
  note?: string | null;
  rows: { n: number }[];
  id?: string | 0;
  linked?: unknown;
}>(true);

gives(z.object({ day: z.string().transform((text) => new Date(text)), n: z.number().default(1) })).exactly<{
  day: Date;
  n: number;
}>(true);

// @ts-expect-error: it has no parameters
defineTool({ name: "none", description: "", run: ({ anything }) => anything });

export const inferred: Tool[] = [
  defineTool({
    name: "short",
    description: "",
    input: { doctor: "string", date: { type: "string", description: "YYYY-MM-DD" }, limit: "integer?" },
    async run({ doctor, date, limit }, { signal, progress, agent, conversation }) {
      signal.throwIfAborted();
      progress(1, 2, agent + conversation);
      progress("Looking");
      // @ts-expect-error: limit may be missing
      limit.toFixed();
      return doctor.concat(date);
    },
  }),
  // @ts-expect-error: there is no such type
  defineTool({ name: "typo", description: "", input: { a: "strnig" }, run() {} }),
  // @ts-expect-error: the key is readOnly
  defineTool({ name: "key", description: "", readonly: true, run() {} }),
];
