import { decodeCapturedRow, type CapturedChange } from '@app/data';
import { HeadraceError, listensTo, toHeadraceError, type Clock, type Model, type RowChange } from '@app/engine';
import { equals, parseJson, type ValueObject } from '@app/expression';
import type { Catalogue, Watcher } from '../catalogue/catalogue.js';
import type { FlowStart, Origin } from './flow-start.js';
import { passesCondition } from './trigger-input.js';

const parseRow = (text: string | null) => (text === null ? undefined : (parseJson(text) as ValueObject));

/** Whether a captured row lacks a column that its model has, which means that the table has been altered. */
export function showsSchemaChange(catalogue: Catalogue, changes: readonly CapturedChange[]): boolean {
  const newest = new Map(changes.map((change) => [change.model, change]));
  return [...newest.values()].some(({ model, before, after }) => {
    const columns = Object.keys(JSON.parse((after ?? before)!) as object);
    return [...(catalogue.models.get(model)?.fields.values() ?? [])].some(({ column }) => !columns.includes(column));
  });
}

function decode(model: Model | undefined, captured: CapturedChange): RowChange {
  if (!model) {
    throw new HeadraceError(
      'UNKNOWN_MODEL',
      `Flows watch the model ${captured.model}, which is not among this process's models`,
    );
  }
  const [before, after] = [parseRow(captured.before), parseRow(captured.after)];
  return {
    model,
    rowId: captured.rowId,
    before: before && decodeCapturedRow(model, before),
    after: after && decodeCapturedRow(model, after),
  };
}

/** A flow starts once, however many of its triggers match. If nobody can tell whether one does, the run starts as failed. */
function matchWatcher(
  { flow, triggers }: Watcher,
  change: RowChange,
  event: Omit<FlowStart, 'flow'>,
  clock: Clock,
): FlowStart | undefined {
  for (const trigger of triggers) {
    if (trigger.faulty) {
      if (listensTo({ ...trigger, watchedFields: [] }, change))
        return { ...event, flow, trigger, failure: flow.breakage };
    } else if (listensTo(trigger, change)) {
      try {
        if (passesCondition(trigger, event, clock)) return { ...event, flow, trigger };
      } catch (error) {
        return { ...event, flow, trigger, failure: toHeadraceError(error) };
      }
    }
  }
  return undefined;
}

/** The runs that one captured change starts. */
export function matchChange(catalogue: Catalogue, captured: CapturedChange, origin: Origin, clock: Clock): FlowStart[] {
  const watchers = catalogue.watchers.get(captured.model);
  if (!watchers) return [];
  const { model: modelName, rowId, position } = captured;
  const common = { modelName, rowId, position, causes: origin.causes, actor: origin.actor };

  let change: RowChange;
  try {
    change = decode(catalogue.models.get(modelName), captured);
  } catch (error) {
    const { code, message } = toHeadraceError(error);
    const failure = new HeadraceError(code, `The ${modelName} row cannot be read: ${message}`);
    return watchers.map(({ flow, triggers }) => ({ ...common, flow, trigger: triggers[0], params: {}, failure }));
  }
  const { before, after } = change;
  if (before && after && equals(before, after)) return [];
  const event = { ...common, params: (after ?? before)!, previous: before };
  return watchers.flatMap((watcher) => matchWatcher(watcher, change, event, clock) ?? []);
}
