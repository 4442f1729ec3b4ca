import { once } from 'node:events';

async function tell(params, { attempt, idempotencyKey, actor, traceparent }, signal) {
  const body = JSON.stringify({ params, attempt, idempotencyKey, actor, traceparent, pid: process.pid });
  const response = await fetch(params.desk, { method: 'POST', body, signal });
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);
}

/** Tasks that last until the test's desk (desk.ts) answers them. */
export default {
  tasks: {
    ask: (params, context) => tell(params, context, context.signal),
    overrun: {
      timeoutMs: 100,
      async handle(params, context) {
        if (context.attempt > 1) return void tell(params, context).catch(() => {});
        await once(context.signal, 'abort');
        await tell({ ...params, aborted: context.signal.reason.message }, context);
      },
    },
  },
};
