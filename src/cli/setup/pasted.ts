const WRAPPING = /^[\s"'`‘’“”]+|[\s"'`‘’“”,;]+$/g;

/** A value without what was copied along with it: spaces, quotes, invisible marks, or the `NAME=` of a settings file. */
export const unwrapped = (pasted: string) =>
  pasted
    .replace(/\p{Cf}/gu, "")
    .replace(/^\s*(export\s+)?SLACK_[A-Z_]+\s*=/, "")
    .replace(WRAPPING, "");

/** The id in a link to a channel, a message or a profile, or in a mention. Anything else comes back as it is. */
export function slackIdIn(answer: string) {
  const mention = /^<[#@]([A-Z0-9]+)(\|.*)?>$/.exec(answer)?.[1];
  const inLink = /slack(\.com|-gov\.com|:)\//.test(answer)
    ? /[/=]([CDGUW][A-Z0-9]+)(?=[/?&#>]|$)/.exec(answer)?.[1]
    : undefined;
  return mention ?? inLink ?? answer;
}
