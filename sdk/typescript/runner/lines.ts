/** Keeps a stream with no line ends from filling memory. It is four times the gateway's default for a request. */
const maxLineLength = 16 * 1024 * 1024;

export interface Receiver {
  receive(line: string): void;
  refuse(reason: string): void;
}

/** Cuts a stream at line feeds alone. node:readline also cuts at characters that a JSON string may hold. */
export class Lines {
  #line = "";
  #tooLong = false;

  constructor(private readonly receiver: Receiver) {}

  write(text: string): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) this.end();
      this.#tooLong ||= this.#line.length + piece.length > maxLineLength;
      this.#line = this.#tooLong ? "" : this.#line + piece;
    }
  }

  /** Ends the current line. */
  end(): void {
    const line = this.#line.trim();
    if (this.#tooLong) this.receiver.refuse(`A message may have at most ${maxLineLength} characters.`);
    else if (line) this.receiver.receive(line);
    this.#line = "";
    this.#tooLong = false;
  }
}
