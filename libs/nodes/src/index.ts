import type { NodeDefinition } from '@app/engine';
import { asyncTask } from './async-task.node.js';
import { computeData } from './compute-data.node.js';
import { condition } from './condition.node.js';
import { createData } from './create-data.node.js';
import { deleteData } from './delete-data.node.js';
import { extractTransform } from './extract-transform.node.js';
import { getData } from './get-data.node.js';
import { returnData } from './return-data.node.js';
import { triggerSubflow } from './trigger-subflow.node.js';
import { updateData } from './update-data.node.js';
import { validateData } from './validate-data.node.js';

export const BUILT_IN_NODES: readonly NodeDefinition[] = [
  validateData,
  getData,
  computeData,
  createData,
  updateData,
  deleteData,
  extractTransform,
  condition,
  returnData,
  triggerSubflow,
  asyncTask,
];
