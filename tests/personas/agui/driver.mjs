// Runs the real client for the tests: one JSON request a line on stdin, one JSON reply a line on stdout.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { HttpAgent } = createRequire(`${process.cwd()}/`)("@ag-ui/client");
const agents = new Map();
let warnings;
console.warn = console.error = (...parts) => warnings.push(parts.join(" "));

for await (const line of createInterface({ input: process.stdin })) {
  const { config, add, abortOn, parameters } = JSON.parse(line);
  if (!agents.has(config.threadId)) agents.set(config.threadId, new HttpAgent(config));
  const agent = agents.get(config.threadId);
  const events = [];
  warnings = [];
  agent.addMessages(add);
  const onEvent = ({ event }) => {
    events.push(event);
    if (event.type === abortOn) agent.abortRun();
  };
  const thrown = await agent.runAgent(parameters, { onEvent }).then(() => "", String);
  console.log(JSON.stringify({ events, warnings, thrown, messages: agent.messages, state: agent.state }));
}
