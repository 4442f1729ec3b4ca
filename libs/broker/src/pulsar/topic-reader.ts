import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@app/background';
import { messageOf } from '@app/engine';
import type { TopicHandler } from '../broker.js';
import type { PulsarConsumer, PulsarMessage } from './client.js';
import type { Wire } from './wire.js';

export const INTAKE_BATCH = 500;
const BATCH_BYTES = 16 * 2 ** 20;
const RETRY_MS = 500;

/**
 * Hands a topic's messages over in order, and acknowledges them afterwards. Those that arrive while one batch
 * is being handled form the next. A batch that fails is repeated here, since a nack would break the order.
 */
export async function readTopic(
  consumer: PulsarConsumer,
  topic: string,
  wire: Wire,
  handler: TopicHandler,
  logger: Logger,
): Promise<void> {
  const waiting: PulsarMessage[] = [];
  let bytes = 0;
  let closed = false;
  let handling: Promise<void> | undefined;

  async function handle(batch: PulsarMessage[]): Promise<void> {
    const messages = batch.flatMap((message) => wire.incoming(message) ?? []);
    for (let attempt = 1; messages.length > 0; attempt++) {
      try {
        await handler(topic, messages);
        break;
      } catch (error) {
        if (attempt === 1)
          logger.error({ topic, error: messageOf(error) }, 'Messages cannot be taken in; they will be tried again');
        await sleep(RETRY_MS);
        if (closed || !consumer.isConnected()) throw error;
      }
    }
    // A lost acknowledgement costs only a redelivery, which the receipts catch.
    await Promise.allSettled(batch.map((message) => consumer.acknowledge(message)));
  }

  async function handleWaiting(): Promise<void> {
    while (waiting.length > 0 && !closed) {
      bytes = 0;
      await handle(waiting.splice(0));
    }
    handling = undefined;
  }

  try {
    for (;;) {
      const message = await consumer.receive();
      waiting.push(message);
      bytes += message.getData().length;
      // After a failure, closing the consumer ends the `receive` above, and has everything delivered again.
      handling ??= handleWaiting().catch(() => void consumer.close().catch(() => undefined));
      if (waiting.length >= INTAKE_BATCH || bytes >= BATCH_BYTES) await handling;
    }
  } finally {
    closed = true;
    await handling;
  }
}
