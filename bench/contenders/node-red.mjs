// One node per step. Function nodes query a shared pg pool with prepared statements, each
// statement committing on its own.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import RED from 'node-red';
import { createPool, SQL } from '../lib/order.mjs';

const code = (func) => ({ type: 'function', outputs: 1, func: `${func}; return msg;` });
const query = (name, values) => `await global.get('query')('${name}', ${values})`;
const branch = (property, limit) => ({
  type: 'switch',
  property,
  propertyType: 'msg',
  checkall: 'false',
  outputs: 2,
  rules: [{ t: 'gt', v: String(limit), vt: 'num' }, { t: 'else' }],
});
const setStatus = (to) => ({ type: 'change', rules: [{ t: 'set', p: 'status', pt: 'msg', to, tot: 'str' }] });

const flow = [
  ['request', { type: 'http in', method: 'post', url: '/order' }, 'validate'],
  ['validate', branch('payload.totalAmount', 0), 'customer', 'reject'],
  ['customer', code(`[msg.customer] = ${query('customer', '[msg.payload.customerId]')}`), 'net'],
  ['net', code('msg.net = msg.payload.totalAmount * (1 - msg.customer.discount)'), 'branch'],
  ['branch', branch('net', 500), 'review', 'approve'],
  ['review', setStatus('REVIEW'), 'order'],
  ['approve', setStatus('APPROVED'), 'order'],
  ['order', code(query('order', '[msg.payload.id, msg.status, msg.net]')), 'audit'],
  ['audit', code(query('audit', '[msg.payload.id, msg.net, msg.status]')), 'result'],
  ['result', code('msg.payload = { orderId: msg.payload.id, status: msg.status, net: msg.net }'), 'reply'],
  ['reply', { type: 'http response', statusCode: '200' }],
  ['reject', { type: 'http response', statusCode: '400' }],
].map(([id, node, ...next]) => ({ id, z: 'tab', x: 0, y: 0, ...node, wires: next.map((to) => [to]) }));

const { HOME, PORT } = process.env;
writeFileSync(join(HOME, 'flows.json'), JSON.stringify([{ id: 'tab', type: 'tab' }, ...flow]));

const pool = createPool();
const server = createServer();
RED.init(server, {
  userDir: HOME,
  flowFile: 'flows.json',
  httpAdminRoot: false,
  httpNodeRoot: '/',
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false } },
  logging: { console: { level: 'warn' } },
  functionGlobalContext: {
    query: async (name, values) => (await pool.query({ name, text: SQL[name].text, values })).rows,
  },
});
await RED.start();
server.on('request', RED.httpNode).listen(Number(PORT), '127.0.0.1');
