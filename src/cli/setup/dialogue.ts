import { createInterface, type Interface } from "node:readline";
import { Writable } from "node:stream";
import { Fault } from "../../slack/checks.ts";
import { print } from "../terminal.ts";
import { unwrapped } from "./pasted.ts";

const INTERRUPTED_EXIT = 130;

interface Question<Value> {
  label: string;
  /** What an empty answer stands for. */
  offered?: string;
  secret?: boolean;
  check: (answer: string) => Promise<Value | Fault> | Value | Fault;
}

/** Questions on a terminal, or answered from a pipe, a line each. */
export class Dialogue {
  readonly #isTerminal = process.stdin.isTTY === true;
  readonly #input: Interface;
  readonly #piped: string[] = [];
  #onLine?: (line?: string) => void;
  #hasEnded = false;
  #isPausing = false;
  /** Off between questions too: a token may be pasted early. */
  #echoes = false;

  constructor() {
    const output = new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        if (this.#echoes) process.stdout.write(chunk);
        done();
      },
    });
    Object.defineProperty(output, "columns", { get: () => process.stdout.columns });
    // With no history, the up arrow cannot bring a token back.
    this.#input = createInterface({
      input: process.stdin,
      output,
      terminal: this.#isTerminal,
      historySize: 0,
    });
    this.#input.on("line", (line) => {
      if (this.#onLine) this.#onLine(line);
      // On a terminal, a second Enter must not answer a question that nobody has read.
      else if (!this.#isTerminal) this.#piped.push(line);
    });
    this.#input.on("close", () => {
      this.#hasEnded = true;
      this.#onLine?.();
    });
    this.#input.on("SIGINT", () => {
      this.close();
      // What follows a pause is tidying up.
      if (this.#isPausing) return;
      print("");
      process.exit(INTERRUPTED_EXIT);
    });
  }

  /** A person is asked again after a fault. From a pipe it is an error, since the next line is for another question. */
  async ask<Value>({ label, offered, secret, check }: Question<Value>): Promise<Value> {
    for (;;) {
      const hint = secret
        ? ` (hidden${offered ? "; Enter keeps the last one" : ""})`
        : offered
          ? ` [${offered}]`
          : "";
      const line = await this.#read(`   ${label}${hint}: `, !secret);
      if (line === undefined && (this.#isTerminal || !offered))
        throw new Error(`No answer came for: ${label}`);
      const answer = unwrapped(line ?? "") || offered;
      const value = answer ? await check(answer) : new Fault("An answer is needed.", "");
      if (!(value instanceof Fault)) return value;
      if (!this.#isTerminal) throw new Error(`${label}: ${value.toString()}`);
      print(`   ✗ ${value.toString()}`);
    }
  }

  /** Resolves at Enter or Ctrl-C, or when the input ends. */
  async pause() {
    this.#isPausing = true;
    await this.#nextLine();
  }

  close() {
    this.#input.close();
  }

  async #read(prompt: string, isShown: boolean) {
    const echoes = isShown && this.#isTerminal && !this.#hasEnded;
    if (this.#isTerminal && !this.#hasEnded) {
      // Half a line that was typed blind would otherwise appear.
      this.#input.write(null, { ctrl: true, name: "e" });
      this.#input.write(null, { ctrl: true, name: "u" });
    }
    this.#echoes = echoes;
    this.#input.setPrompt(prompt);
    if (echoes) this.#input.prompt();
    else process.stdout.write(prompt);
    const line = await this.#nextLine();
    if (!echoes || line === undefined) print("");
    return line;
  }

  #nextLine() {
    return new Promise<string | undefined>((resolve) => {
      if (this.#piped.length > 0 || this.#hasEnded) return resolve(this.#piped.shift());
      this.#onLine = (line) => {
        this.#onLine = undefined;
        this.#echoes = false;
        resolve(line);
      };
    });
  }
}
