import type { Database } from '@app/data';
import { deleteMessages, dueQueues, leaseMessages, type StoredMessage } from '@app/store';
import type { Producers } from './producers.js';
import type { Wire } from './wire.js';

/** A queue that stays due is announced this often. That heals a lost message, and draws in further runners. */
const REPEAT_MS = 500;

/** Passes what is due in the database on to Pulsar. */
export class Relay {
  private announcedAt = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly producers: Producers,
    private readonly wire: Wire,
  ) {}

  /** The queues that have due events and were not announced a moment ago. */
  async queuesToAnnounce(): Promise<string[]> {
    const due = await this.database.withConnection(dueQueues);
    const now = Date.now();
    const stale = new Set(due.filter((queue) => now - (this.announcedAt.get(queue) ?? 0) >= REPEAT_MS));
    this.announcedAt = new Map(due.map((queue) => [queue, stale.has(queue) ? now : this.announcedAt.get(queue)!]));
    return [...stale];
  }

  /**
   * Sends stored messages, and gives true if there may be more. One that Headrace itself will take in
   * is kept until it has, so that a broker that loses its data loses no tick.
   */
  async forwardMessages(listened: ReadonlySet<string>): Promise<boolean> {
    const messages = await this.database.withConnection(leaseMessages);
    const topics = [...new Set(messages.map(({ topic }) => topic))];
    const outcomes = await Promise.allSettled(
      topics.map((topic) =>
        this.send(
          topic,
          messages.filter((message) => message.topic === topic),
          listened.has(topic),
        ),
      ),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    return messages.length > 0;
  }

  private async send(topic: string, messages: readonly StoredMessage[], listened: boolean): Promise<void> {
    await this.producers.send(
      topic,
      messages.map((message) => this.wire.stored(message)),
    );
    const delivered = messages.filter(({ outbound }) => outbound === true || !listened).map(({ id }) => id);
    await this.database.withConnection((connection) => deleteMessages(connection, delivered));
  }
}
