import type { NodeDefinition } from '@app/engine';
import type { Outside } from '@app/outside';
import { agent } from './agent.node.js';
import { queryAi } from './query-ai.node.js';
import { webHook } from './web-hook.node.js';

export const callNodes = (outside: Outside): NodeDefinition[] => [webHook(outside), queryAi(outside), agent(outside)];
