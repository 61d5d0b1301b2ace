const SHELL = "(?:ba|da|k|z|fi)?sh|pwsh|powershell|iex";
const INTERPRETER = String.raw`python[\d.]{0,4}|node|perl|ruby|php`;
const PIPE_INTO = String.raw`\|&?\s{0,20}(?:(?:sudo|env|xargs) (?:-\w{1,9} ){0,3})?(?:/[\w/]{1,20}/)?`;
const COMMAND_START = String.raw`(?:^(?<!\\\n)|[;&|])[ \t]{0,20}"?`;

/** Ways to turn data into a command. With one of them in the text, a masked run could be that data. */
const RUNS_DATA = new RegExp(
  [
    String.raw`${PIPE_INTO}(?:${SHELL})(?![\w.-])`,
    // An interpreter runs its input only when it is given no program.
    String.raw`${PIPE_INTO}(?:${INTERPRETER})(?: -)?[ \t]{0,20}(?:$|[;&|)\x60'"])`,
    String.raw`\b(?:${SHELL}|source) {1,9}(?:-\w{0,9}c {1,9}["']?[$\x60]|<[<(])`,
    String.raw`\b(?:eval|exec)(?:\(| {1,9}["'$\x60])`,
    // An expansion that is itself the command: `$(…)`, `${X#…}` or `$X`.
    String.raw`${COMMAND_START}\$(?:\(|\{\w{1,40}[#%:/]|\{?[a-z_]\w{0,40}\}?"?(?:$|;| (?!=)))`,
    String.raw`\bbase(?:32|64|enc)\b[^\n|;]{0,30} (?:-d|--decode)`,
    String.raw`\b(?:xxd -p? ?-?r|b64decode|atob\(|FromBase64String)`,
  ].join("|"),
  "im",
);

/** A mask here would hide something other than a secret, or only half of one. */
const PLACES: [place: string, pattern: RegExp][] = [
  ["in the host of an address", /:\/\/+(?=([^\s/?#]*@|))\1[\w.-]*•/],
  ["among a command's flags", /[^\s] -(?:[A-Za-z]{2,10}[_-]?){1,2}•/],
  [
    "with shell or URL syntax in its password",
    /:\/\/[^\s/:]{0,256}:[•!*^,:]{1,256}[$`;&|(){}[\]'\\?#][^\s/"]{0,256}@/,
  ],
];

/** Why a person could not judge this masked text, if so: it reads as "holds a credential …". */
export function concealment(maskedText: string): string | undefined {
  if (RUNS_DATA.test(maskedText)) return "beside a command that decodes or runs text";
  return PLACES.find(([, pattern]) => pattern.test(maskedText))?.[0];
}
