import { useState } from 'react';

import { Code, Segmented } from '@/design';

import { useWords } from './words';

const WAYS = ['http', 'stdio', 'python', 'typescript'] as const;
type Way = (typeof WAYS)[number];

/** The variable through which each way trusts a generated certificate. Most MCP clients run on Node.js. */
const TRUST_VARIABLES: Record<Way, string> = {
  http: 'NODE_EXTRA_CA_CERTS',
  stdio: 'AGENT_REACH_CERTIFICATE',
  python: 'AGENT_REACH_CERTIFICATE',
  typescript: 'NODE_EXTRA_CA_CERTS',
};

/** What a developer pastes into an agent to connect it. */
export function Snippets({ url, agentKey, certificate }: { url: string; agentKey: string; certificate?: string }) {
  const words = useWords().agents;
  const [way, setWay] = useState<Way>('http');
  const options = WAYS.map((value) => ({ value, label: words.ways[value] }));
  return (
    <div className="flex flex-col gap-1.5">
      <Segmented label={words.inAgent} value={way} onChange={setWay} options={options} />
      <Code>{snippet(way, url, agentKey, words.question)}</Code>
      <p className="text-sm text-muted">{words.wayHints[way]}</p>
      {certificate && <p className="text-sm text-warning">{words.setVariable(TRUST_VARIABLES[way], certificate)}</p>}
    </div>
  );
}

function snippet(way: Way, url: string, key: string, question: string): string {
  const text = JSON.stringify;
  const mcp = (server: object) => {
    const fields = Object.entries(server).map(([name, value]) => `  "${name}": ${text(value)}`);
    return `{"mcpServers": {"agent-reach": {\n${fields.join(',\n')}\n}}}`;
  };
  switch (way) {
    case 'http':
      return mcp({ type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${key}` } });
    case 'stdio':
      return mcp({ command: 'agent-reach', args: ['mcp', '--url', url], env: { AGENT_REACH_KEY: key } });
    case 'python':
      return [
        'from agent_reach import AgentReachClient',
        `reach = AgentReachClient(base_url=${text(url)}, api_key=${text(key)})`,
        `print(reach.human(${text(question)}, session_id="chat-1"))`,
      ].join('\n');
    case 'typescript':
      return [
        'import { AgentReachClient } from "agent-reach";',
        `const reach = new AgentReachClient({ baseUrl: ${text(url)}, apiKey: ${text(key)} });`,
        `console.log(await reach.human(${text(question)}, { session_id: "chat-1" }));`,
      ].join('\n');
  }
}
