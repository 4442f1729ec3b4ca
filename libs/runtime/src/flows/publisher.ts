import {
  compileFlow,
  Diagnostics,
  HeadraceError,
  InvalidFlowError,
  isId,
  readDocument,
  type CompiledFlow,
  type Diagnostic,
  type FlowDocument,
  type Models,
} from '@app/engine';
import { equals, fromJs, isObject, parseJson, stringifyJson, type Value, type ValueObject } from '@app/expression';
import { insertVersion, lockCatalogue, raiseRevision, readCurrentVersion } from '@app/store';
import { installMissingCaptures } from '../catalogue/capture-sync.js';
import type { PublishedFlow } from '../catalogue/published-flow.js';
import { forCaller } from '../execution/transaction.js';
import type { UnitOfWork } from '../execution/unit-of-work.js';
import { syncOwnSchedules } from '../schedules/schedules.js';
import type { Services } from '../services.js';
import { readOutsideChanges } from '../workers/change-reader.js';
import { Drafts } from './drafts.js';
import { checkCallers, checkSurroundings } from './publish-checks.js';

export interface Publication {
  id: string;
  name: string;
  /** Counts from 1 for each flow. */
  version: number;
  /** False if this content was the current version already. */
  changed: boolean;
  triggers: { id: string; key?: string; eventType: string }[];
  warnings: Diagnostic[];
}

/** `id` and `active` belong to the flow and not to a version, so switching a flow off publishes nothing. */
function versionedContent(document: FlowDocument): Value {
  const { id, active, places, ...content } = document;
  return fromJs(content);
}

const noSuchFlow = (name: string) => new HeadraceError('NOT_FOUND', `There is no flow "${name}"`);

/** Checks flow documents, and turns drafts into versions. */
export class Publisher {
  constructor(
    private readonly services: Services,
    private readonly flowModels: Models,
    private readonly taskHandlers: readonly string[],
    private readonly afterChange: () => Promise<void>,
  ) {}

  /** Replaces the flow's draft with the document, and publishes it. */
  put(source: Value): Promise<Publication> {
    return this.changeCatalogue(async (unit) => {
      const drafts = this.draftsOf(unit);
      const name =
        isObject(source) && typeof source.name === 'string' && !source.name.includes('\0') ? source.name : '';
      const existing = await drafts.config('name', name.toWellFormed());
      const { compiled, warnings } = await this.check(unit, source, existing);
      const config = await drafts.write(compiled.document, existing);
      const stored = readDocument(await drafts.read(config), new Diagnostics())!;
      return this.publishVersion(unit, stored, source, warnings);
    });
  }

  publishDraft(name: string): Promise<Publication> {
    return this.changeCatalogue(async (unit) => {
      const config = await this.draftsOf(unit).config('name', name);
      if (!config) throw noSuchFlow(name);
      const { compiled, warnings } = await this.check(unit, await this.draftsOf(unit).read(config), config);
      return this.publishVersion(unit, compiled.document, versionedContent(compiled.document), warnings);
    });
  }

  /** The published document as its author wrote it, with the flow's present name and `active` switch. */
  async get(name: string): Promise<ValueObject | undefined> {
    const version = await this.services.database.withConnection((connection) => readCurrentVersion(connection, name));
    if (!version) return undefined;
    const source = parseJson(version.source) as ValueObject;
    return { ...source, name, ...((source.active ?? true) !== version.active && { active: version.active }) };
  }

  /** A draft as it would run, by the flow's id or name. */
  async compileDraft(unit: UnitOfWork, flow: string): Promise<PublishedFlow> {
    const drafts = this.draftsOf(unit);
    const config = (isId(flow) ? await drafts.config('id', flow) : undefined) ?? (await drafts.config('name', flow));
    if (!config) throw noSuchFlow(flow);
    const { compiled } = await this.check(unit, await drafts.read(config), config);
    return { id: config.id as string, name: compiled.document.name, versionId: '0', compiled };
  }

  /** Runs work that may change what is published or active, and brings the capture triggers in line before it commits. */
  async changeCatalogue<T>(work: (unit: UnitOfWork) => Promise<T>): Promise<T> {
    const { services } = this;
    // Outside writes that have committed belong to the flows as they were.
    await readOutsideChanges(services);
    const outcome = await forCaller(services, async (unit) => {
      const { connection } = unit;
      await lockCatalogue(connection);
      const before = (unit.catalogue = await services.catalogues.reload(connection));
      const result = await work(unit);
      await raiseRevision(connection);

      const after = await services.catalogues.read(connection);
      const diagnostics = new Diagnostics();
      checkCallers(before, after, diagnostics);
      if (diagnostics.faults.length > 0) throw new InvalidFlowError(diagnostics.faults);
      await installMissingCaptures(connection, after, services.settings);
      await syncOwnSchedules(connection, after);
      return result;
    });
    // The change has committed, and the background loops catch up with it if this fails.
    await this.afterChange().catch(() => undefined);
    return outcome;
  }

  private draftsOf({ connection }: UnitOfWork): Drafts {
    return new Drafts(connection, this.flowModels);
  }

  private async check(
    unit: UnitOfWork,
    source: Value,
    config: ValueObject | undefined,
  ): Promise<{ compiled: CompiledFlow; warnings: Diagnostic[] }> {
    const { catalogue } = unit;
    const diagnostics = new Diagnostics();
    const document = readDocument(source, diagnostics);
    const compiled = document && compileFlow(document, this.services.catalogues.environmentOf(catalogue), diagnostics);
    if (compiled)
      await checkSurroundings(
        compiled,
        { catalogue, config, drafts: this.draftsOf(unit), taskHandlers: this.taskHandlers },
        diagnostics,
      );
    if (!compiled || diagnostics.faults.length > 0) throw new InvalidFlowError(diagnostics.faults);
    return { compiled, warnings: diagnostics.warnings };
  }

  private async publishVersion(
    { connection }: UnitOfWork,
    document: FlowDocument,
    source: Value,
    warnings: Diagnostic[],
  ): Promise<Publication> {
    const { name, triggerList } = document;
    const id = document.id!;
    const content = versionedContent(document);
    const current = await readCurrentVersion(connection, name);
    const changed = !current || !equals(parseJson(current.document), parseJson(stringifyJson(content)));
    const version = changed
      ? await insertVersion(connection, id, name, stringifyJson(content), stringifyJson(source))
      : current.number;
    return {
      id,
      name,
      version,
      changed,
      warnings,
      triggers: triggerList.map(({ id, key, eventType }) => ({ id: id!, key, eventType })),
    };
  }
}
