import { Loop, type Logger } from '@app/background';
import { PostgresBroker } from '@app/broker';
import { ModelReader, type ModelSource } from '@app/data';
import { NodeRegistry } from '@app/engine';
import { BUILT_IN_NODES } from '@app/nodes';
import { measureBacklog, openStore, type Credentials, type Store } from '@app/store';
import { CatalogueCache } from './catalogue/catalogue-cache.js';
import { DataApi } from './data/data-api.js';
import { RunHistory } from './data/run-history.js';
import { ApiEvents } from './events/api-events.js';
import { Simulator } from './events/simulator.js';
import { Publisher } from './flows/publisher.js';
import { Metrics } from './metrics.js';
import { withSettings } from './model-sources.js';
import type { Services } from './services.js';
import type { RuntimeSettings } from './settings.js';
import { readOutsideChanges } from './workers/change-reader.js';
import { FlowWorker } from './workers/flow-worker.js';
import { prune, repairCaptures } from './workers/maintenance.js';
import type { TaskHandler } from './workers/task-handler.js';
import { TaskWorker } from './workers/task-worker.js';

const OUTSIDE_CHANGE_POLL_MS = 100;
const SCHEMA_POLL_MS = 5000;
const PRUNE_INTERVAL_MS = 600_000;

export interface RuntimeOptions {
  credentials: Credentials;
  models: readonly ModelSource[];
  settings: RuntimeSettings;
  tasks: Readonly<Record<string, TaskHandler>>;
  logger: Logger;
}

/** One process's Headrace. It answers callers once it is open; the two `start` methods add the background work. */
export class Runtime {
  readonly publisher: Publisher;
  readonly events: ApiEvents;
  readonly simulator: Simulator;
  readonly data: DataApi;
  readonly runs: RunHistory;
  private readonly loops: Loop[] = [];
  private flowWorker?: FlowWorker;
  private stopped?: Promise<unknown>;
  private closed?: Promise<void>;

  private constructor(
    readonly services: Services,
    private readonly store: Store,
    private readonly tasks: ReadonlyMap<string, TaskHandler>,
  ) {
    this.publisher = new Publisher(services, store.models, [...tasks.keys()]);
    this.events = new ApiEvents(services);
    this.simulator = new Simulator(services, this.publisher);
    this.data = new DataApi(services, store.models, this.publisher);
    this.runs = new RunHistory(services, store.models);
    this.repeat('follow schema changes', SCHEMA_POLL_MS, async () => {
      await services.database.withConnection((connection) => services.catalogues.reload(connection));
    });
  }

  static async open({ credentials, models, settings, tasks, logger }: RuntimeOptions): Promise<Runtime> {
    const sources = withSettings(models, settings);
    const store = await openStore(credentials, settings.poolSize);
    try {
      const { database } = store;
      const modelReader = await database.withConnection((connection) => ModelReader.forUserTables(connection, sources));
      const catalogues = new CatalogueCache(modelReader, new NodeRegistry(BUILT_IN_NODES), logger);
      await database.withConnection((connection) => catalogues.reload(connection));
      const services = {
        settings,
        database,
        catalogues,
        logger,
        metrics: new Metrics(),
        broker: new PostgresBroker(database, logger),
      };
      return new Runtime(services, store, new Map(Object.entries(tasks)));
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** The trigger side: keeps the capture triggers in place, reads outside writes, and prunes the history. */
  async startCapture(): Promise<void> {
    const { services } = this;
    await repairCaptures(services);
    this.repeat('read outside writes', OUTSIDE_CHANGE_POLL_MS, () =>
      readOutsideChanges(services, () => this.stopped !== undefined),
    );
    this.repeat('repair capture triggers', SCHEMA_POLL_MS, () => repairCaptures(services));
    this.repeat('prune the history', PRUNE_INTERVAL_MS, () => prune(services));
  }

  /** The runner side: async flows and tasks. */
  startRunner(): void {
    const { services } = this;
    if (!services.settings.flowsEnabled)
      return services.logger.warn({}, 'Async flows are disabled; their events are kept');
    services.broker.consume((this.flowWorker = new FlowWorker(services)));
    services.broker.consume(new TaskWorker(services, this.tasks));
  }

  /** Throws if this process cannot do its work. */
  async checkReady(): Promise<void> {
    await this.services.database.query('SELECT');
  }

  async renderMetrics(): Promise<string> {
    const { database, metrics } = this.services;
    return metrics.render(await database.withConnection(measureBacklog).catch(() => undefined));
  }

  /** Takes no more background work, and resolves when what is in progress has ended. Callers are still served. */
  async stopWork(): Promise<void> {
    this.flowWorker?.stop();
    await (this.stopped ??= Promise.all([this.services.broker.close(), ...this.loops.map((loop) => loop.stop())]));
  }

  close(): Promise<void> {
    return (this.closed ??= this.stopWork().then(() => this.store.close()));
  }

  private repeat(duty: string, intervalMs: number, turn: () => Promise<boolean | void>): void {
    this.loops.push(new Loop(duty, intervalMs, this.services.logger, turn));
  }
}
