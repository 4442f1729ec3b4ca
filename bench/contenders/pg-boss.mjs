// Batched fetches, woken by NOTIFY. By default each event has its own transaction. With
// TRANSACTIONAL=1 a whole batch and its completion commit together, and fail together.
import { PgBoss } from 'pg-boss';
import { createPool, orderFlow, orderTransaction, POOL_SIZE, serve } from '../lib/order.mjs';

const boss = new PgBoss({ connectionString: process.env.DATABASE_URL, max: POOL_SIZE, useListenNotify: true });
boss.on('error', console.error);
await boss.start();
await boss.createQueue('order', { notify: true });

const polling = { burstWhenBatchFull: true, pollingIntervalSeconds: 0.5, notifyPollingIntervalSeconds: 0.5 };
if (process.env.TRANSACTIONAL) {
  await boss.work(
    'order',
    { ...polling, batchSize: 100, localConcurrency: 8, transactional: true },
    async (jobs, tx) => {
      const query = async ({ text }, values) => (await tx.executeSql(text, values)).rows;
      for (const job of jobs) await orderFlow(query, job.data);
    },
  );
} else {
  const pool = createPool();
  await boss.work('order', { ...polling, batchSize: 500, localConcurrency: 2 }, async (jobs) => {
    await Promise.all(jobs.map((job) => orderTransaction(pool, job.data)));
  });
}

await serve({ '/enqueue': async (event) => void (await boss.send('order', event)) });
