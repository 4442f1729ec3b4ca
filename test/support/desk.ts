import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { node } from './flows.js';
import { until } from './until.js';

export const DESK_PLUGIN = 'test/support/desk-plugin.js';

/** The outside service that the tasks of desk-plugin.js call. A call stays open until it is answered. */
export async function openDesk() {
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    const call = Object.assign(body as Record<string, never>, {
      open: true,
      answer(status = 200, text = '') {
        call.open = false;
        response.writeHead(status).end(text);
      },
    });
    response.once('close', () => (call.open = false));
    desk.calls.push(call);
    desk.onCall(call);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const desk = {
    url,
    calls: [],
    onCall: (call) => void call,
    task: (dataTemplate = {}, asyncTaskHandlerCode = 'ask') =>
      node('task', 'AsyncTask', { asyncTaskHandlerCode, dataTemplate: { desk: url, ...dataTemplate } }),
    /** Waits for the call with this number, from 1. */
    call: (number) => until(`the desk has call ${number}`, () => desk.calls[number - 1]),
    answerAll() {
      desk.onCall = (call) => call.answer();
      for (const call of desk.calls) if (call.open) call.answer();
    },
    reset() {
      desk.answerAll();
      desk.calls = [];
      desk.onCall = () => undefined;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return desk;
}
