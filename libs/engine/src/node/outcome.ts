import type { Value } from '@app/expression';
import type { ErrorCode } from '../errors.js';

/** What a node asks the engine to do next. */
export type Outcome =
  | {
      kind: 'advance';
      result?: Value;
      /** Sets the flow's return value, or inside a loop that of the turn. */
      returns?: Value;
      /** Of the edges that match, takes the first and not all. */
      firstEdgeOnly?: boolean;
      warning?: string;
    }
  /** Leaves the loop around the node, or ends the flow. */
  | { kind: 'break' | 'complete'; warning?: string }
  /** A ValidationFlow notes it and goes on, unless `stop` is set. Any other flow fails. */
  | { kind: 'reject'; message: string; field?: string; stop?: boolean }
  | { kind: 'fail'; code: ErrorCode; message: string };

export const advance = (result?: Value): Outcome => ({ kind: 'advance', result });

export const EXCEPTION_SIGNALS = ['SkipNode', 'EndFlow', 'EndLoopNode', 'ThrowException', 'LogError'] as const;
export type ExceptionSignal = (typeof EXCEPTION_SIGNALS)[number];

export function outcomeOfSignal(signal: ExceptionSignal, message: string): Outcome {
  if (signal === 'ThrowException') return { kind: 'fail', code: 'FLOW_EXCEPTION', message };
  const kind = signal === 'EndFlow' ? 'complete' : signal === 'EndLoopNode' ? 'break' : 'advance';
  return { kind, warning: message.trim() || undefined };
}
