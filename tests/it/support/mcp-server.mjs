// An MCP server made with the official SDK. Its argument maps each tool's name to the answers that it gives in turn,
// the last of them for good. It prints its port, and ends with its input. `/calls` lists what it was asked.
import { createServer } from 'node:http';

import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';

/** @type {Record<string, (string | Record<string, unknown>)[]>} */
const answers = JSON.parse(process.argv[2]);

/** @param {string} tool */
function resultOf(tool) {
  const turns = answers[tool] ?? [{ error: `There is no tool ${tool}.` }];
  const answer = turns.length > 1 ? (turns.shift() ?? '') : turns[0];
  if (typeof answer === 'string') return { content: [{ type: 'text', text: answer }] };
  if (answer.error) return { content: [{ type: 'text', text: answer.error }], isError: true };
  return { content: [{ type: 'text', text: JSON.stringify(answer) }], structuredContent: answer };
}

/** @type {unknown[]} */
const calls = [];

const http = createServer(async (request, response) => {
  if (request.url === '/calls') return response.end(JSON.stringify(calls));
  const server = new Server({ name: 'stand-in', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    calls.push({ tool: params.name, arguments: params.arguments, authorization: request.headers.authorization });
    return resultOf(params.name);
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  return transport.handleRequest(request, response);
});
http.listen(0, '127.0.0.1', () => console.log(/** @type {import('node:net').AddressInfo} */ (http.address()).port));
process.stdin.on('close', () => process.exit()).resume();
