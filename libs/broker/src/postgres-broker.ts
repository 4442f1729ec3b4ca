import { Loop, type Logger } from '@app/background';
import { arrayLiteral, type Database } from '@app/data';
import { dueQueues, readMessages, topicsWithMessages, type StoredMessage } from '@app/store';
import type pg from 'pg';
import {
  storedMessageId,
  type Broker,
  type BrokerStatus,
  type Consumer,
  type TopicHandler,
  type TopicMessage,
} from './broker.js';
import { QueueScheduler } from './queue-scheduler.js';

const CHANNEL = 'headrace_work';
const POLL_MS = 250;
const IDLE_MS = 60_000;

const delivered = ({ id, data, key, properties }: StoredMessage): TopicMessage => ({
  data: Buffer.from(data),
  key,
  properties,
  messageId: storedMessageId(id),
  storedId: id,
});

/** Runners claim straight from the outbox. NOTIFY wakes them at once, and polling finds whatever it missed. */
export class PostgresBroker implements Broker {
  private readonly schedulers: QueueScheduler[] = [];
  private readonly unannounced = new Set<string>();
  private readonly announcer: Loop;
  private poller?: Loop;
  private topicReader?: Loop;
  private topics: ReadonlySet<string> = new Set();
  private listener?: pg.PoolClient;

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
  ) {
    this.announcer = new Loop('announce work', IDLE_MS, logger, () => this.notify());
  }

  announce(queues: Iterable<string>): void {
    for (const queue of queues) if (!this.wake(queue)) this.unannounced.add(queue);
    if (this.unannounced.size > 0) this.announcer.wake();
  }

  consume(consumer: Consumer): void {
    this.schedulers.push(new QueueScheduler(consumer, this.logger));
    this.poller ??= new Loop('poll the outbox', POLL_MS, this.logger, () => this.poll());
  }

  announceMessages(): void {
    this.topicReader?.wake();
  }

  startRelay(handler: TopicHandler): void {
    this.topicReader = new Loop('read messages', POLL_MS, this.logger, () => this.readTopics(handler));
  }

  listenTo(topics: ReadonlySet<string>): Promise<void> {
    this.topics = topics;
    return Promise.resolve();
  }

  status(): BrokerStatus {
    return { kind: 'postgres', status: 'up' };
  }

  async close(): Promise<void> {
    await Promise.all(
      [this.poller, this.announcer, this.topicReader, ...this.schedulers].map(async (part) => part?.stop()),
    );
    this.dropListener();
  }

  private wake(queue: string): boolean {
    return this.schedulers.some((scheduler) => scheduler.wake(queue));
  }

  /** Sent after the writer's commit and not inside it, because a transaction with NOTIFY commits under a global lock. */
  private async notify(): Promise<void> {
    if (this.unannounced.size === 0) return;
    const queues = arrayLiteral([...this.unannounced]);
    this.unannounced.clear();
    await this.database.query(`SELECT pg_notify('${CHANNEL}', queue) FROM unnest($1::text[]) AS queue`, [queues]);
  }

  private async poll(): Promise<void> {
    for (const queue of await this.database.withConnection(dueQueues)) this.wake(queue);
    if (this.listener) return;
    const listener = (this.listener = await this.database.acquire());
    listener.on('notification', ({ payload = '' }) => this.wake(payload));
    listener.on('error', () => listener === this.listener && this.dropListener());
    await listener.query(`LISTEN ${CHANNEL}`);
  }

  /** The handler deletes what it has taken in. */
  private async readTopics(handler: TopicHandler): Promise<boolean> {
    const topics = await this.database.withConnection((connection) => topicsWithMessages(connection, [...this.topics]));
    for (const topic of topics) {
      const messages = await this.database.withConnection((connection) => readMessages(connection, topic));
      if (messages.length > 0) await handler(topic, messages.map(delivered));
    }
    return topics.length > 0;
  }

  private dropListener(): void {
    this.listener?.release(true);
    this.listener = undefined;
  }
}
