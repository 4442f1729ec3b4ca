import type { Lane } from '@app/store';

/** An invitation to claim events from the outbox. PostgreSQL decides who gets them, so a repeat is harmless. */
export interface Delivery {
  readonly queue: string;
  /** Says that the queue holds more due work, at once or after a pause, so that another worker may start on it. */
  again(afterMs?: number): void;
}

export interface Consumer {
  readonly lane: Lane;
  readonly concurrency: number;
  /** At most this many of the workers serve one queue, so that a stuck one leaves room for the others. */
  readonly concurrencyPerQueue: number;
  accepts(queue: string): boolean;
  handle(delivery: Delivery): Promise<void>;
}

/** Carries word of new work to runners. The outbox holds the work itself. */
export interface Broker {
  /** Called after a commit that put events into these queues. A lost announcement only delays them. */
  announce(queues: Iterable<string>): void;
  consume(consumer: Consumer): void;
  /** Stops taking work, and resolves when the deliveries in progress have ended. */
  close(): Promise<void>;
}
