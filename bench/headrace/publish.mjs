// Publishes the order flow once Headrace is ready: sync for W1, async for W2.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { PORT, WORKLOAD, HEADRACE_TOKEN } = process.env;
const origin = `http://127.0.0.1:${PORT}`;
const flow = JSON.parse(readFileSync(new URL('../../examples/price-order.json', import.meta.url), 'utf8'));

while (!(await fetch(`${origin}/health/ready`).catch(() => undefined))?.ok) await sleep(50);

const response = await fetch(`${origin}/automation/flows/${flow.name}`, {
  method: 'PUT',
  headers: { authorization: `Bearer ${HEADRACE_TOKEN}`, 'content-type': 'application/json' },
  body: JSON.stringify({ ...flow, sync: WORKLOAD === 'w1' }),
});
if (!response.ok) throw new Error(`Publishing failed with ${response.status}: ${await response.text()}`);
