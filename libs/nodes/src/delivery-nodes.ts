import type { NodeDefinition } from '@app/engine';

export const DELIVERY_NODES: readonly NodeDefinition[] = [];
