/** What the launcher and the worker say to each other. The tag sets it apart from a library's own messages. */
export type Envelope =
  /** A piece of the protocol's stream, in either direction. */
  | { toolgate: "text"; text: string }
  /** From the launcher: stdin has closed. From the worker: everything is answered. */
  | { toolgate: "end" };
