import type { FlowDocument } from '../document/flow-document.js';

type FlowType = FlowDocument['flowType'];

/** What a run can leave behind, besides its writes to models. */
export type SideEffect = 'stores' | 'queues' | 'changes-outside';

const DEEDS: Record<SideEffect, string> = {
  stores: 'store a message, a report or a conversation',
  queues: 'start a task, a message or an async subflow',
  'changes-outside': 'call with another method than GET or HEAD',
};

// An onchange runs at every keystroke, for a form that may never be saved.
const BANS: Partial<Record<FlowType, { subject: string; effects: readonly SideEffect[] }>> = {
  ValidationFlow: { subject: 'A ValidationFlow', effects: ['stores', 'queues'] },
  OnchangeFlow: { subject: 'An OnchangeFlow', effects: ['stores', 'queues', 'changes-outside'] },
};

/** Why a flow of this type, or a sync subflow of it, must not have the effect. */
export function banOn(effect: SideEffect, flowType: FlowType): string | undefined {
  const ban = BANS[flowType];
  return ban?.effects.includes(effect) ? `${ban.subject} cannot ${DEEDS[effect]}` : undefined;
}
