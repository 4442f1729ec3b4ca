import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makeCertificates } from '../support/certificates.js';
import { createTestDatabase } from '../support/database.js';
import { apiFlow, node } from '../support/flows.js';
import { spawnService } from '../support/process.js';
import { environmentOf } from '../support/service.js';
import { untilSettled } from '../support/until.js';
import { SECRET_KEY, startSmtp } from './smtp.js';

let folder, db, smtp, service;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'headrace-starttls-'));
  const { authority, certificate, key } = await makeCertificates(folder);
  smtp = await startSmtp({ key: await readFile(key), cert: await readFile(certificate) });
  db = await createTestDatabase();
  await db.query('CREATE TABLE log (id int PRIMARY KEY)');
  // Node reads further authorities only as it starts, so the service needs a process of its own.
  const settings = { ...SECRET_KEY, HEADRACE_MAX_ATTEMPTS: '1', NODE_EXTRA_CA_CERTS: authority };
  service = await spawnService('serve', environmentOf(db, 'Log=log', settings));
});
afterAll(async () => {
  await service?.stop();
  await Promise.all([smtp.stop(), db.drop(), rm(folder, { recursive: true })]);
});

async function sendThrough(host) {
  smtp.mails.length = 0;
  await service.data('PUT', '/automation/credentials/mail', { ...smtp.credential, host, security: undefined });
  const params = { messageType: 'Email', credential: 'mail', recipient: 'a@example.com', subject: 'Hi', message: 'Hi' };
  await service.publish(apiFlow('send', [node('sent', 'SendMessage', params)]));
  await service.fire('send');
  await untilSettled(db);
}

it('delivers over STARTTLS by default', async () => {
  await sendThrough('localhost');
  expect(smtp.mails).toMatchObject([{ deliveredTo: 'a@example.com', secure: true }]);
});

it('sends nothing to a server whose certificate is for another name', async () => {
  await sendThrough('127.0.0.1');
  expect(smtp.mails).toEqual([]);
  expect(await service.runs({ status: 'Failed' })).toMatchObject([
    { error: { message: expect.stringContaining('certificate') } },
  ]);
});
