import type { Value } from '@app/expression';
import type { ErrorCode } from '../errors.js';

/** What a node asks the engine to do next. */
export type Outcome =
  | { kind: 'advance'; result?: Value; /** Sets the flow's return value. */ returns?: Value; warning?: string }
  | { kind: 'complete'; warning?: string }
  | { kind: 'fail'; code: ErrorCode; message: string };

export const advance = (result?: Value): Outcome => ({ kind: 'advance', result });

export const EXCEPTION_SIGNALS = ['SkipNode', 'EndFlow', 'EndLoopNode', 'ThrowException', 'LogError'] as const;
export type ExceptionSignal = (typeof EXCEPTION_SIGNALS)[number];

export function outcomeOfSignal(signal: ExceptionSignal, message: string): Outcome {
  if (signal === 'ThrowException') return { kind: 'fail', code: 'FLOW_EXCEPTION', message };
  // Outside a loop, EndLoopNode goes on like SkipNode and LogError.
  return { kind: signal === 'EndFlow' ? 'complete' : 'advance', warning: message.trim() || undefined };
}
