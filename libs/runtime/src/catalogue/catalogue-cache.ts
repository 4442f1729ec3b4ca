import type { Logger } from '@app/background';
import type { Connection, ModelReader } from '@app/data';
import type { CompilerEnvironment, NodeRegistry } from '@app/engine';
import { readPublished, readVersion } from '@app/store';
import { Catalogue } from './catalogue.js';
import { compileVersion, NO_FLOW, type PublishedFlow } from './published-flow.js';

/** The process's copy of the catalogue. It always loads on the caller's connection, so nothing waits for a second one. */
export class CatalogueCache {
  current = new Catalogue(-1, new Map(), [], new Set(), new Set(), []);
  /** Versions that are no longer published but still have events to run. */
  private readonly earlierVersions = new WeakMap<Catalogue, Map<string, PublishedFlow>>();

  constructor(
    private readonly modelReader: ModelReader,
    readonly registry: NodeRegistry,
    private readonly loggedModels: readonly string[],
    private readonly logger: Logger,
  ) {}

  /** The catalogue at a revision that a transaction has just read, or at a later one. */
  at(revision: number, connection: Connection): Catalogue | Promise<Catalogue> {
    return this.current.revision >= revision ? this.current : this.reload(connection);
  }

  async reload(connection: Connection): Promise<Catalogue> {
    const known = new Set(this.current.flows);
    const catalogue = await this.read(connection);
    for (const flow of catalogue.activeFlows) {
      if (flow.breakage && !known.has(flow)) this.logger.error({ flow: flow.name }, flow.breakage.message);
    }
    return (this.current = catalogue);
  }

  /** The catalogue as this connection sees it, which may include changes that are not committed. */
  async read(connection: Connection): Promise<Catalogue> {
    const { current } = this;
    const models = await this.modelReader.read(connection);
    const reusable = new Map(models === current.models ? current.flows.map((flow) => [flow.versionId, flow]) : []);
    const { revision, flows: rows } = await readPublished(connection, [...reusable.keys()]);
    if (revision === current.revision && models === current.models) return current;
    const flows = rows.map((row) => reusable.get(row.versionId) ?? compileVersion(row, this.environmentOf({ models })));
    const those = (state: 'active' | 'paused') => new Set(flows.filter((_, index) => rows[index]![state]));
    return new Catalogue(revision, models, flows, those('active'), those('paused'), this.loggedModels);
  }

  async version(catalogue: Catalogue, versionId: string, connection: Connection): Promise<PublishedFlow> {
    let versions = this.earlierVersions.get(catalogue);
    if (!versions)
      this.earlierVersions.set(
        catalogue,
        (versions = new Map([NO_FLOW, ...catalogue.flows].map((flow) => [flow.versionId, flow]))),
      );
    if (!versions.has(versionId))
      versions.set(versionId, compileVersion(await readVersion(connection, versionId), this.environmentOf(catalogue)));
    return versions.get(versionId)!;
  }

  environmentOf({ models }: Pick<Catalogue, 'models'>): CompilerEnvironment {
    return { models, registry: this.registry };
  }
}
