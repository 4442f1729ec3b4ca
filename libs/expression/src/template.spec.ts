import { compileExpression, compileTemplate, hasPlaceholder, wholePlaceholder, type Value } from './index.js';

const scope = { a: 1, b: 'x', list: [1], sneaky: '{{ a }}' };
const render = (template: Value) => compileTemplate(template, (source) => compileExpression(source).evaluate)(scope);

describe('templates', () => {
  it.each<[Value, Value]>([
    ['{{ a }}', 1],
    [' {{ a }}', ' 1'],
    ['{{ a }}-{{b}}', '1-x'],
    ['<{{ missing }}{{ list }}>', '<[1]>'],
    [{ k: [{ n: '{{ list }}' }, 2] }, { k: [{ n: [1] }, 2] }],
    ['{{ sneaky }}', '{{ a }}'],
    ['{{ sneaky }}!', '{{ a }}!'],
    ["{{ '}}' + '{{' }}", '}}{{'],
    ['{{{k: {n: a}}}}', { k: { n: 1 } }],
    ["{{ b =~ /x'?}{0,2}/ }} {{ a / 2 }}", 'true 0.5'],
    ['{"a": {"n": {{ a }}}}', '{"a": {"n": 1}}'],
  ])('renders %j', (template, expected) => {
    expect(render(template)).toEqual(expected);
  });

  it.each(['{{ a', "{{ 'a }}", 'x {{ a }} {{', '{{'])('refuses the unclosed %s', (template) => {
    expect(() => render(template)).toThrow('Unclosed {{');
  });

  it('finds placeholders', () => {
    expect(['{{ a }}', '{{ a }}{{ b }}', 'a'].map(wholePlaceholder)).toEqual(['a', undefined, undefined]);
    expect([hasPlaceholder({ a: ['x {{ b }}'] }), hasPlaceholder({ a: ['}}', 1] })]).toEqual([true, false]);
  });
});
