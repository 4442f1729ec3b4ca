import { advance, defineNode, retrySchema, strictObject } from '@app/engine';
import type { Outside } from '@app/outside';
import { compileQuestion, questionParams } from './calls/ask-robot.js';

export const queryAi = (outside: Outside) =>
  defineNode({
    type: 'QueryAi',
    metadata: {
      label: 'Ask a model',
      category: 'Outside',
      description: 'Asks a robot a question. Gives its answer as text, or as JSON that fits a schema.',
    },
    params: strictObject(questionParams),
    effects: ['calls-out', 'stores'],
    retry: retrySchema.parse({}),
    compile(params, build) {
      const ask = compileQuestion(outside, params, build);
      return (run) => ask(run).then(advance);
    },
  });
