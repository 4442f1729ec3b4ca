/** A batch that takes longer than this, most likely waiting for a lock, no longer holds back the next. */
const PATIENCE_MS = 20;

/** Items that arrive while one batch is in flight form the next. Nothing ever waits for more to arrive. */
export class Coalescer<Item> {
  private readonly waiting: Item[] = [];
  private busy = false;

  /** `handle` must not reject. */
  constructor(
    private readonly maxSize: number,
    private readonly handle: (items: Item[]) => Promise<void>,
  ) {}

  add(item: Item): void {
    this.waiting.push(item);
    if (!this.busy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.busy = true;
    while (this.waiting.length > 0) {
      await new Promise<void>((next) => {
        const timer = setTimeout(next, PATIENCE_MS);
        void this.handle(this.waiting.splice(0, this.maxSize)).then(() => {
          clearTimeout(timer);
          next();
        });
      });
    }
    this.busy = false;
  }
}
