// A scripted model behind the APIs that the real clients call. It imports only Node's own modules and has no types, so
// that it also runs as it is inside a client's network namespace.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A step is `{shell}`, `{mcp, args}` for one of Dojo's tools, or `{text}`. Each API turns it into server-sent events. */
const APIS = [
  {
    path: /^\/v1\/responses$/,
    events({ shell, mcp, args, text }, turn) {
      const call = shell
        ? { name: "exec_command", arguments: JSON.stringify({ cmd: shell }) }
        : { name: mcp, namespace: "mcp__dojo", arguments: JSON.stringify(args) };
      const item = text
        ? { type: "message", role: "assistant", id: `m${turn}`, content: [{ type: "output_text", text }] }
        : { type: "function_call", call_id: `c${turn}`, ...call };
      const response = { id: `r${turn}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
      return [
        { type: "response.created", response },
        { type: "response.output_item.done", item },
        { type: "response.completed", response },
      ];
    },
  },
  {
    path: /^\/v1beta\/models\/.*:streamGenerateContent/,
    events({ shell, mcp, args, text }) {
      const functionCall = shell
        ? { name: "run_shell_command", args: { command: shell } }
        : { name: `mcp_dojo_${mcp}`, args };
      const content = { role: "model", parts: [text ? { text } : { functionCall }] };
      const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
      return [{ candidates: [{ content, finishReason: "STOP" }], usageMetadata }];
    },
  },
];

/** Answers each request with the next step, and after the last with "done". `requests` holds what the model was sent. */
export async function startModel(steps, port = 0) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end();
    const turn = requests.push(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(steps[turn - 1] ?? { text: "done" }, turn))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
