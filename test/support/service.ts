import { combinedService } from '@app/cli';
import { startService } from '@app/service';
import { apiOf, TOKEN } from './api.js';
import { createTestDatabase } from './database.js';
import { untilSettled } from './until.js';

/** Each database has topics of its own. Under `npm run test:pulsar` they are on a real broker. */
const brokerOf = (db) => ({
  HEADRACE_TOPIC_PREFIX: `${db.url?.split('/').at(-1) ?? 'embedded'}-`,
  ...(process.env.TEST_PULSAR_URL && { PULSAR_URL: process.env.TEST_PULSAR_URL }),
});

export const environmentOf = (db, models, more = {}) => ({
  DATABASE_URL: db.url,
  PORT: '0',
  HEADRACE_MODELS: models,
  HEADRACE_TOKEN: TOKEN,
  HEADRACE_ENV: 'development',
  HEADRACE_LOG_LEVEL: 'silent',
  HEADRACE_RETRY_DELAY_MS: '10',
  ...brokerOf(db),
  ...more,
});

/** Starts a service inside the test's process. */
export async function serve(environment, kind = combinedService) {
  const closers: (() => Promise<unknown>)[] = [];
  async function stop() {
    for (const close of closers.splice(0)) await close();
  }
  try {
    return { ...apiOf(await startService(kind, environment, (close) => closers.unshift(close))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** `headrace serve` on a new database with the given tables. */
export async function startRig(schema, models, more = {}) {
  const db = await createTestDatabase();
  await db.query(schema);
  const environment = environmentOf(db, models, more);
  const service = await serve(environment);
  return {
    ...service,
    db,
    environment,
    settled: (timeoutMs?) => untilSettled(db, timeoutMs),
    async stop() {
      await service.stop();
      await db.drop();
    },
  };
}
