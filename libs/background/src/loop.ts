import { messageOf } from '@app/engine';
import type { Logger } from './logger.js';

/** Repeats one duty until stopped. A turn that gives `true` has more to do, and is followed at once. */
export class Loop {
  private stopped = false;
  private woken = false;
  private interrupt?: () => void;
  private lastError?: string;
  private readonly done: Promise<void>;

  constructor(
    private readonly duty: string,
    private readonly intervalMs: number,
    private readonly logger: Logger,
    private readonly turn: () => Promise<boolean | void>,
  ) {
    this.done = this.repeat();
  }

  wake(): void {
    this.woken = true;
    this.interrupt?.();
  }

  /** Resolves when the turn in progress has ended. */
  stop(): Promise<void> {
    this.stopped = true;
    this.interrupt?.();
    return this.done;
  }

  private async repeat(): Promise<void> {
    // Lets the owner finish constructing itself before the first turn.
    await Promise.resolve();
    while (!this.stopped) {
      this.woken = false;
      const more = await this.attempt();
      if (more || this.woken || this.stopped) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, this.intervalMs);
        this.interrupt = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
  }

  /** An outage is logged when it begins and when it ends, not on every turn. */
  private async attempt(): Promise<boolean> {
    try {
      const more = await this.turn();
      if (this.lastError !== undefined) this.logger.info({ duty: this.duty }, 'Background work has recovered');
      this.lastError = undefined;
      return more === true;
    } catch (error) {
      const message = messageOf(error);
      if (message !== this.lastError)
        this.logger.error({ duty: this.duty, error: message }, 'Background work failed; it will be tried again');
      this.lastError = message;
      this.woken = false;
      return false;
    }
  }
}
