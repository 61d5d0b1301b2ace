const CREDENTIAL =
  /(?:^| )(?:pass ?(?:word|phrase|code)|passwd|secret|credentials?|(?:api|access|secret|private|signing|encryption|ssh|deploy|license|account|master|openai|anthropic|stripe) ?keys?|(?:seed|recovery) phrase)$/;
const ONE_TIME_CODE =
  /(?:^| )(?:t?otp|cvv|cvc|(?:2fa|mfa|t?otp|pin|one time|two factor|verification|authenticator|recovery) code)$|^(?:your )?pin$/;

/** "Token" has other senses (design, stop, page), so it needs to stand alone or follow one of these. */
const TOKEN =
  /(?:^|(?:^| )(?:your|api|access|auth|oauth|bearer|refresh|session|bot|app|admin|deploy|personal|secret|service|account|registry|ci|git ?hub|gh|git ?lab|slack|npm|pypi|vault|docker|cloudflare|vercel|hf|hugging face|askwire) )token$/;

const ASKING =
  /^(?:(?:please|can you|could you) ){0,2}(?:paste|enter|type|input|provide|supply|send|share|give|tell|reply with|what is(?= the| your)|what s(?= the| your))(?: in| me| us)? /;

/** A phrase with one of these is about a credential: "Which secret", "Rotate the password". */
const ABOUT =
  /\b(?:which|why|how|when|where|who|whether|should|did|does|is|are|rotate|revoke|reset|rename|delete|public)\b/;
const AFTER_THE_SUBJECT =
  / (?:for|of|from|to|in|on|at|with|per|about|that|so|here|below|again|please|you|until|before|after)\b.*/;

/** Lower-case words up to the first aside, also from `STRIPE_API_KEY` and `apiKey`. */
const plainWords = (label: string) =>
  label
    .replace(/(?<=\S) ?(?:[(,:?]|\. | [-–—] ).*/s, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** What a label wants is its last noun: "Token budget" wants a budget, "Path to the private key" a path. */
function subjectOf(words: string) {
  const subject = words
    .replace(ASKING, "")
    .replace(/^(?:the )?(?:value|contents?) (?:of|for) /, "")
    .replace(AFTER_THE_SUBJECT, "")
    .replace(/ value$/, "");
  return ABOUT.test(subject) ? "" : subject;
}

export const namesOneTimeCode = (label: string) => ONE_TIME_CODE.test(subjectOf(plainWords(label)));

export function namesCredential(label: string) {
  const subject = subjectOf(plainWords(label));
  return CREDENTIAL.test(subject) || TOKEN.test(subject) || ONE_TIME_CODE.test(subject);
}

/** For titles and placeholders, which may name a credential as a topic or an example without wanting it. */
export const demandsCredential = (sentence: string) =>
  ASKING.test(plainWords(sentence)) && namesCredential(sentence);
