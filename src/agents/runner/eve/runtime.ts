import { Gone, messageOf, type Runtime } from "../runtime.ts";
import { EveConversation, type EveState } from "./conversation.ts";
import { eveHttp, type EveOptions } from "./http.ts";

export const eve = (options: EveOptions): Runtime<EveState> => ({
  async check() {
    // Preparing a session that does not exist changes nothing, and unlike the health route it needs the credentials.
    await eveHttp(options)
      .call("session/askwire-check", {})
      .catch((cause: unknown) => {
        throw new Error(`The eve agent at ${options.url} cannot be used: ${messageOf(cause)}`, { cause });
      });
  },

  open: (host) => new EveConversation(options, host),

  async end(session, { id }) {
    try {
      if (id) await eveHttp(options, session).call(`session/${encodeURIComponent(id)}/end`, {});
    } catch (error) {
      if (!(error instanceof Gone)) throw error;
    }
  },
});
