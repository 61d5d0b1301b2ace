import { type FieldError, type Refusal, REFUSAL_STATUS, type RefusalCode } from "../wire/refusals.ts";

interface Refused {
  /** A newer server may have codes that this release does not know. */
  code: RefusalCode | (string & {});
  status: number;
  detail: string;
  errors?: FieldError[];
  retryAfterSeconds?: number;
}

/** Askwire said no. `code` is stable, and `detail` names the cause and the fix. */
export class AskwireError extends Error {
  override readonly name = "AskwireError";
  readonly code: Refused["code"];
  readonly status: number;
  readonly detail: string;
  readonly errors?: FieldError[];
  readonly retryAfterSeconds?: number;

  constructor({ code, status, detail, errors, retryAfterSeconds }: Refused) {
    super(detail);
    this.code = code;
    this.status = status;
    this.detail = detail;
    this.errors = errors;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** No answer came from Askwire. */
export class Unreachable extends Error {
  override readonly name = "Unreachable";
  /** False only where no attempt got as far as a connection, so that the server cannot have acted. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, { mayHaveArrived, cause }: { mayHaveArrived: boolean; cause?: unknown }) {
    super(message, { cause });
    this.mayHaveArrived = mayHaveArrived;
  }
}

export const isRefused = (error: unknown, ...codes: RefusalCode[]): error is AskwireError =>
  error instanceof AskwireError && codes.some((code) => code === error.code);

/** For what the server would refuse, found out without asking it. */
export const refusedHere = ({ code, detail, errors }: Refusal) =>
  new AskwireError({ code, status: REFUSAL_STATUS[code], detail, errors });

/** What is wrong with a file, in words that follow its name. */
export class FileFault extends Error {
  readonly line?: number;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** A file that is too large, or not UTF-8. Its `ascii` may still say which key it is about. */
export class UnreadableFile extends FileFault {
  readonly ascii: string;

  constructor(message: string, bytes: Buffer) {
    super(message);
    this.ascii = bytes.toString("latin1").replace(/[^\n -~]+/g, "");
  }
}
