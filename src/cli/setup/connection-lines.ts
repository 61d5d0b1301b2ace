import type { AgentSecrets } from "../../wire/agent.ts";

const SAMPLE = '{"key":"deploy","title":"Deploy?","response":{"type":"approval"}}';

/** One line for each kind of agent. Only the first holds the token. */
export const connectionLines = (url: string, { token, webhookSecret }: AgentSecrets) => `
   Its secrets are shown only now. Where the agent runs:

     export ASKWIRE_URL=${url} ASKWIRE_TOKEN=${token}

   Claude Code     askwire install claude-code
   MCP over stdio  askwire mcp
   MCP over HTTP   ${url}/mcp, with the header "Authorization: Bearer $ASKWIRE_TOKEN"
   A script or CI  askwire ask "Deploy?" && ./deploy
   TypeScript      import { Inbox } from "askwire/client"; await new Inbox().ask({ title: "Deploy?", response: { type: "approval" } });
   Anything else   curl "$ASKWIRE_URL/v1/items" -H "Authorization: Bearer $ASKWIRE_TOKEN" -d '${SAMPLE}'

   To verify webhooks, if it takes them: ASKWIRE_WEBHOOK_SECRET=${webhookSecret}`;
