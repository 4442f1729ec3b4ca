import type { OutgoingMessage, PulsarClient, PulsarProducer } from './client.js';

/**
 * One producer for each topic. One that has lost its connection is replaced, because
 * the client's own reconnection backs off to a minute, long after a broker has returned.
 */
export class Producers {
  private readonly opened = new Map<string, Promise<PulsarProducer>>();

  constructor(private readonly client: PulsarClient) {}

  async of(topic: string): Promise<PulsarProducer> {
    const known = this.opened.get(topic);
    if (known) {
      const producer = await known;
      if (producer.isConnected()) return producer;
      if (this.opened.get(topic) !== known) return this.of(topic);
      producer.close().catch(() => undefined);
    }
    const opening = this.client.producer(topic);
    this.opened.set(topic, opening);
    opening.catch(() => this.opened.delete(topic));
    return opening;
  }

  /** A producer whose send fails is closed: to a broker that hangs it would go on seeming connected. */
  async send(topic: string, messages: readonly OutgoingMessage[]): Promise<void> {
    const producer = await this.of(topic);
    try {
      await Promise.all(messages.map((message) => producer.send(message)));
    } catch (error) {
      producer.close().catch(() => undefined);
      throw error;
    }
  }

  /** Fails the sends that wait for a broker to return, which would otherwise last until their timeout. */
  abandonLost(): void {
    for (const opening of this.opened.values())
      opening.then((producer) => producer.isConnected() || producer.close()).catch(() => undefined);
  }
}
