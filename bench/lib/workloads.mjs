import { setTimeout as sleep } from 'node:timers/promises';
import autocannon from 'autocannon';
import { eventFor, isRight, ORDERS, verify } from './data.mjs';

const CONNECTIONS = 32;
const STEADY_RATE = 50;

export const percentile = (values, p) => values.toSorted((a, b) => a - b)[Math.ceil(p * values.length) - 1];
const latencies = (ms) => ({ p50Ms: percentile(ms, 0.5), p99Ms: percentile(ms, 0.99) });

// Sends events to one contender and remembers which of them it acknowledged.
class Driver {
  acknowledged = new Set();
  pending = new Set();
  #lastId = 0;

  constructor(target, contender) {
    this.target = target;
    this.headers = { 'content-type': 'application/json', ...contender.headers };
    const template = JSON.stringify(contender.body ?? '$event');
    this.encode = (event) => template.replace('"$event"', JSON.stringify(event));
  }

  nextId() {
    this.pending.add(++this.#lastId);
    return this.#lastId;
  }

  acknowledge(id) {
    this.pending.delete(id);
    this.acknowledged.add(id);
  }

  async post(event) {
    const { url, signal } = this.target;
    const response = await fetch(url, {
      method: 'POST',
      headers: this.headers,
      body: this.encode(event),
      signal: AbortSignal.any([signal, AbortSignal.timeout(30_000)]),
    });
    await response.arrayBuffer();
    return response.ok;
  }

  async until(what, seconds, everyMs, done) {
    const deadline = Date.now() + seconds * 1000;
    while (!(await done())) {
      if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`);
      await sleep(everyMs, undefined, { signal: this.target.signal });
    }
  }

  ready() {
    return this.until('the first 2xx reply', 240, 250, async () => {
      const id = this.nextId();
      const ok = await this.post(eventFor(id)).catch(() => false);
      if (ok) this.acknowledge(id);
      return ok;
    });
  }

  // Closed-loop load, bounded by { duration } or { amount }. Any bad reply fails the run.
  async load(bound, isGood = () => true) {
    const ms = [];
    let bad, last;
    const start = performance.now();
    const run = autocannon({
      url: this.target.url,
      connections: CONNECTIONS,
      timeout: 30,
      bailout: 1,
      sampleInt: 100,
      maxOverallRequests: ORDERS - this.#lastId - 2 * CONNECTIONS,
      ...bound,
      requests: [
        {
          method: 'POST',
          headers: this.headers,
          setupRequest: (request, context) => ({
            ...request,
            body: this.encode(eventFor((context.id = this.nextId()))),
          }),
          onResponse: (status, body, { id }) => {
            if (status >= 200 && status < 300 && isGood(id, body)) this.acknowledge(id);
            else bad ??= `event ${id}: ${status} ${body.slice(0, 300)}`;
          },
        },
      ],
    });
    run.on('response', (_client, _status, _bytes, elapsed) => {
      ms.push(elapsed);
      last = performance.now();
    });
    const { errors } = await run;
    if (bad || errors || !ms.length) throw new Error(`bad reply: ${bad ?? `${errors} errors, ${ms.length} replies`}`);
    return { perSec: ms.length / ((last - start) / 1000), ms };
  }

  async count(sql = 'SELECT count(*) AS n FROM audit') {
    return Number((await this.target.db.query(sql)).rows[0].n);
  }

  // Waits for every acknowledged event to commit. The sequence is the cheaper thing to poll.
  drained() {
    const { size } = this.acknowledged;
    let seen, seenAt;
    return this.until('the queue to drain', 600, 10, async () => {
      const inserted = await this.count('SELECT last_value AS n FROM audit_id_seq');
      if (inserted !== seen) [seen, seenAt] = [inserted, Date.now()];
      if (Date.now() - seenAt > 20_000) throw new Error(`stalled with ${await this.count()} of ${size} events done`);
      return inserted >= size && (await this.count()) >= size;
    });
  }

  // Waits for a second without new audit rows.
  settled() {
    let before;
    return this.until('requests in flight', 60, 1000, async () => before === (before = await this.count()));
  }
}

export async function w1(target, contender, options) {
  const driver = new Driver(target, contender);
  const isGood = (id, body) => {
    try {
      const reply = JSON.parse(body);
      const { orderId, status, net } = contender.resultKey ? reply[contender.resultKey] : reply;
      return Number(orderId) === id && isRight(id, status, net);
    } catch {
      return false;
    }
  };
  await driver.ready();
  await driver.post({ ...eventFor(ORDERS), totalAmount: -1 }); // must leave no effect
  await driver.load({ duration: options.warmup }, isGood);
  await driver.settled();
  const { perSec, ms } = await driver.load({ duration: options.seconds }, isGood);
  const rssMb = target.rssMb();
  await driver.settled();
  return { reqPerSec: perSec, ...latencies(ms), rssMb, verified: await verify(target.db, driver) };
}

export async function w2(target, contender, options) {
  const { db, signal } = target;
  const driver = new Driver(target, contender);
  await driver.ready();
  await driver.load({ amount: Math.max(CONNECTIONS, Math.round(options.events / 5)) });
  await driver.drained();

  // The lock holds every flow at step 2 while the backlog builds, so no pause API is needed.
  await db.query('BEGIN; LOCK TABLE customer');
  const enqueue = await driver.load({ amount: options.events });
  const { rows } = await db.query(`
    SELECT relid::regclass AS name FROM pg_stat_user_tables WHERE relid <> ALL ('{customer,orders,audit}'::regclass[])`);
  for (const { name } of rows) await db.query(`ANALYZE ${name}`); // as autovacuum would on a lasting backlog
  const backlog = driver.acknowledged.size - (await driver.count());
  if (backlog !== options.events) throw new Error('flows finished without reading the customer row');
  await db.query('COMMIT');
  const start = performance.now();
  await driver.drained();
  const drainPerSec = backlog / ((performance.now() - start) / 1000);
  const rssMb = target.rssMb();
  await driver.settled();

  // Open loop. NOTIFY is delivered on commit, so "done" means visible to other connections.
  await db.query(`
    CREATE FUNCTION peers_done() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN PERFORM pg_notify('peers_done', NEW.order_id::text); RETURN NULL; END $$;
    CREATE TRIGGER peers_done AFTER INSERT ON audit FOR EACH ROW EXECUTE FUNCTION peers_done();
    LISTEN peers_done`);
  const sentAt = new Map();
  const ms = [];
  db.on('notification', ({ payload }) => ms.push(performance.now() - sentAt.get(Number(payload))));
  const posts = [];
  const begin = performance.now();
  for (let i = 0; i < options.seconds * STEADY_RATE; i++) {
    const due = begin + ((i + Math.random()) * 1000) / STEADY_RATE; // jitter avoids locking step with a poller
    await sleep(Math.max(0, due - performance.now()), undefined, { signal });
    const id = driver.nextId();
    sentAt.set(id, performance.now());
    posts.push(
      driver.post(eventFor(id)).then(
        (ok) => (ok && driver.acknowledge(id), ok),
        () => false,
      ),
    );
  }
  if ((await Promise.all(posts)).includes(false)) throw new Error('an event was refused at the steady rate');
  await driver.drained();
  await driver.settled();
  return { drainPerSec, enqueuePerSec: enqueue.perSec, ...latencies(ms), rssMb, verified: await verify(db, driver) };
}
