import { randomUUID } from 'node:crypto';
import { until, untilSettled } from './until.js';

export const ON_PULSAR = Boolean(process.env.TEST_PULSAR_URL);

// Not a literal, because the package is absent where its addon cannot be installed.
const PULSAR_PACKAGE: string = 'pulsar-client';

async function overPulsar({ environment }) {
  const { Client } = (await import(PULSAR_PACKAGE)).default;
  const client = new Client({ serviceUrl: environment.PULSAR_URL });
  const producers = new Map();
  return {
    async send(topic, data, { id, key, properties }) {
      if (!producers.has(topic))
        producers.set(topic, client.createProducer({ topic, batchingEnabled: false, chunkingEnabled: true }));
      const message = { data: Buffer.from(data), properties: { ...properties, ...(id !== undefined && { id }) } };
      await (await producers.get(topic)).send({ ...message, ...(key && { partitionKey: key }) });
    },
    async listen(topic) {
      const consumer = await client.subscribe({ topic, subscription: randomUUID() });
      const received = [];
      void (async () => {
        for (;;) {
          const message = await consumer.receive();
          const properties = { ...message.getProperties() };
          received.push({ text: message.getData().toString(), key: message.getPartitionKey(), properties });
        }
      })().catch(() => undefined);
      return async () => received;
    },
    close: () => client.close(),
  };
}

function overPostgres({ db }) {
  return {
    async send(topic, data, { id, key, properties }) {
      if (!properties) await db.query('SELECT headrace.publish($1, $2, $3, $4)', [topic, data, id, key]);
      else {
        const values = [topic, data, key, { ...properties, id }];
        await db.query('INSERT INTO headrace.message (topic, data, key, properties) VALUES ($1, $2, $3, $4)', values);
      }
    },
    async listen(topic) {
      const [{ last }] = await db.query('SELECT coalesce(max(id), 0) AS last FROM headrace.message');
      const sql = 'SELECT data AS text, key, properties FROM headrace.message WHERE topic = $1 AND id > $2 ORDER BY id';
      return () => db.query(sql, [topic, last]);
    },
    close: async () => {},
  };
}

/** Another application on the same broker. It knows nothing of Headrace but the topics' names. */
export async function otherApplication({ db, environment }) {
  const transport = ON_PULSAR ? await overPulsar({ environment }) : overPostgres({ db });
  /** Text and bytes are sent as they are. */
  const send = (topic, data, { id = undefined, key = undefined, properties = undefined } = {}) =>
    transport.send(topic, typeof data === 'string' || Buffer.isBuffer(data) ? data : JSON.stringify(data), {
      id,
      key,
      properties,
    });

  /** A topic is read in order, so once a marker has become a dead letter, all before it has been taken in. */
  async function taken(topic) {
    const marker = randomUUID();
    await send(topic, marker);
    const remove = () =>
      db.query('DELETE FROM headrace.dead_letter WHERE data = $1 RETURNING id', [Buffer.from(marker)]);
    await until(`${topic} has been read`, async () => (await remove()).length > 0);
  }

  return {
    send,
    taken,
    /** A name under the installation's prefix, which no other spec on the broker shares. */
    topic: (name) => environment.HEADRACE_TOPIC_PREFIX + name,
    /** Gives a function that lists what has been published since. */
    listen: transport.listen,
    /** Sends messages, and waits for the end of the runs that they start. */
    async deliver(topic, ...messages) {
      for (const message of messages) await send(topic, message);
      await taken(topic);
      await untilSettled(db);
    },
    close: transport.close,
  };
}
