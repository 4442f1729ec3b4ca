import type { NodeDefinition } from '@app/engine';
import type { Outside } from '@app/outside';

export const callNodes = (outside: Outside): NodeDefinition[] => (void outside, []);
