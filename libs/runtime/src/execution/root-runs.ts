import { isBusy, isOutage } from '@app/data';
import type { FlowPlan } from '../catalogue/flow-plan.js';
import type { Execution } from './execution.js';
import type { Gateway } from './gateway.js';
import { settle } from './settle.js';
import { BatchConflict } from './turns.js';
import type { UnitOfWork } from './unit-of-work.js';

/** A run that Headrace's own transaction was opened for. Flows that its writes fire can still make it fail. */
async function settleFor(unit: UnitOfWork, execution: Execution): Promise<void> {
  if (!unit.connection.dirty) return;
  try {
    await settle(unit, execution.consequence());
  } catch (error) {
    const veto = unit.takeVeto();
    if (veto) execution.children.push(veto);
    throw error;
  }
}

/** Gives each node a savepoint, with the flows that it fires inside, so that a failure undoes that node alone. */
async function keepFinishedNodes(unit: UnitOfWork, execution: Execution, gateway: Gateway): Promise<void> {
  await unit.journal.identify([execution]);
  execution.isolate = async (node) => {
    try {
      return await unit.savepoint(async () => {
        const result = await node();
        await settleFor(unit, execution);
        unit.journal.keepConsequences(execution);
        return result;
      });
    } catch (error) {
      // A lock wait is nobody's fault: the whole attempt is repeated.
      gateway.failure = isBusy(error) || isOutage(error) ? (error as Error) : undefined;
      throw error;
    }
  };
}

/**
 * Runs executions of one flow in Headrace's own transaction, and records those that complete. A failure that left
 * nothing to undo stays in its `error`. Anything else is thrown, and the caller must roll back.
 */
export async function runRoots(
  unit: UnitOfWork,
  plan: FlowPlan,
  executions: readonly Execution[],
  keepsProgress = plan.keepsProgress,
): Promise<void> {
  const [first] = executions;
  if (!first) return;
  if (executions.length > 1 && (!plan.batchable || keepsProgress)) {
    for (const execution of executions) await runRoots(unit, plan, [execution], keepsProgress);
    return;
  }
  const gateway = unit.gatewayFor(plan, executions.length, true);
  if (keepsProgress) await keepFinishedNodes(unit, first, gateway);
  await unit.runTogether(executions, gateway);

  if (gateway.failure) throw gateway.failure;
  const spoilt = keepsProgress ? undefined : executions.find(({ error, wrote }) => error && wrote);
  if (spoilt) throw spoilt.error!;
  // A flow was published meanwhile on a model that these runs wrote, and its events would not know their authors.
  if (executions.length > 1 && unit.connection.dirty && !plan.feedsWatchers) throw new BatchConflict();

  if (unit.connection.dirty) first.consequence();
  for (const execution of executions) if (!execution.error) unit.journal.record(execution);
  await settleFor(unit, first);
}
