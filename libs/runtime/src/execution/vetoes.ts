import { FlowRejectedError, LIMITS, type Problem } from '@app/engine';
import type { PublishedFlow } from '../catalogue/published-flow.js';
import type { Execution } from './execution.js';
import type { FlowStart } from './flow-start.js';

const validates = ({ compiled }: PublishedFlow): boolean => compiled.collectsProblems;
const rowOf = ({ modelName, rowId }: FlowStart): string => `${modelName} ${rowId}`;

export function problemsOf({ error }: Execution): readonly Problem[] {
  if (error instanceof FlowRejectedError) return error.problems;
  const { message, flow, node, model, rowId } = error!;
  return [{ message, flow, node, model, rowId }];
}

/** The sync runs that have refused a transaction's changes, and which runs are still worth making after them. */
export class Vetoes {
  readonly failed: Execution[] = [];
  private readonly rows = new Set<string>();
  private problemCount = 0;

  /** A `write` stands or falls as a whole. An import needs a verdict on `every row`. */
  constructor(readonly scope: 'write' | 'every row' = 'write') {}

  add(execution: Execution): void {
    this.failed.push(execution);
    this.rows.add(rowOf(execution.start));
    this.problemCount += problemsOf(execution).length;
  }

  /** Validations go on after a rejection, to find the other problems. Flows that act do not. */
  admits(start: FlowStart): boolean {
    if (this.failed.length === 0 || validates(start.flow)) return true;
    return this.scope === 'every row' && !this.rows.has(rowOf(start));
  }

  /** Whether the write is refused, with nothing more to find out. */
  get isFinal(): boolean {
    const [first] = this.failed;
    if (!first || this.scope === 'every row') return false;
    const goesOn = first.error instanceof FlowRejectedError && validates(first.start.flow);
    return !goesOn || this.problemCount > LIMITS.problems;
  }

  /** The first failed run, whose error now holds the problems of all. */
  summary(): Execution {
    const first = this.failed[0]!;
    if (first.error instanceof FlowRejectedError) {
      first.error.problems = this.failed.flatMap(problemsOf).slice(0, LIMITS.problems);
      first.error.moreProblems = this.problemCount > LIMITS.problems;
    }
    return first;
  }
}
