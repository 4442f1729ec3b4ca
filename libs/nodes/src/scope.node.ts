import { advance, defineNode, strictObject } from '@app/engine';

export const scope = defineNode({
  type: 'Scope',
  metadata: {
    label: 'Scope',
    category: 'Control',
    description: 'Runs its child nodes so that they succeed or roll back together.',
  },
  params: strictObject({}),
  effects: [],
  body: 'scope',
  compile(_params, build) {
    const { body } = build.body();
    return async (run) => {
      const end = await body.turn(run, { isolated: true });
      return end === 'break' || end === 'complete' ? { kind: end } : advance();
    };
  },
});
