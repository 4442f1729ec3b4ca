import { Loop, type Logger } from '@app/background';
import { arrayLiteral, type Database } from '@app/data';
import { dueQueues, laneOf, type Lane } from '@app/store';
import type pg from 'pg';
import type { Broker, Consumer } from './broker.js';
import { QueueScheduler } from './queue-scheduler.js';

const CHANNEL = 'headrace_work';
const POLL_MS = 250;
const IDLE_MS = 60_000;

/** Runners claim straight from the outbox. NOTIFY wakes them at once, and polling finds whatever it missed. */
export class PostgresBroker implements Broker {
  private readonly schedulers = new Map<Lane, QueueScheduler>();
  private readonly unannounced = new Set<string>();
  private readonly announcer: Loop;
  private poller?: Loop;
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
    this.schedulers.set(consumer.lane, new QueueScheduler(consumer, this.logger));
    this.poller ??= new Loop('poll the outbox', POLL_MS, this.logger, () => this.poll());
  }

  async close(): Promise<void> {
    await Promise.all([this.poller, this.announcer, ...this.schedulers.values()].map(async (part) => part?.stop()));
    this.dropListener();
  }

  private wake(queue: string): boolean {
    const scheduler = this.schedulers.get(laneOf(queue));
    if (!scheduler?.consumer.accepts(queue)) return false;
    scheduler.wake(queue);
    return true;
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

  private dropListener(): void {
    this.listener?.release(true);
    this.listener = undefined;
  }
}
