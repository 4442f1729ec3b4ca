import { advance, defineNode, filledText, strictObject } from '@app/engine';

export const validateData = defineNode({
  type: 'ValidateData',
  metadata: { label: 'Validate', category: 'Logic', description: 'Rejects the event unless an expression is true.' },
  params: strictObject({
    expression: filledText.describe('Must be true'),
    exceptionMsg: filledText.describe('The message for whoever is refused, with {{ placeholders }}'),
  }),
  effects: [],
  compile(params, build) {
    const holds = build.expression('expression', params.expression);
    const message = build.text('exceptionMsg', params.exceptionMsg);
    return (run) => (holds(run) === true ? advance() : { kind: 'fail', code: 'RULE_REJECTED', message: message(run) });
  },
});
