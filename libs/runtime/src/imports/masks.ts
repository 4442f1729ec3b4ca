import { UnclearCell } from './spelling.js';
import { SheetNumber } from './table.js';

/** By style, the number formats that make a code of a number, such as `00000` or `"INV-"0000`. */
export type Masks = ReadonlyMap<string, string>;

const LONGEST_FORMAT = 255;
const STYLE_TAG = /<(\/?)(?:\w+:)?(numFmt|cellXfs|xf)\b([^<>]*)>/g;
const VALUE = /(<(?:\w+:)?c(\s[^<>]*)>(?:<(?:\w+:)?f\b[^<>]*>(?:[^<]*<\/(?:\w+:)?f>)?)?\s*<(?:\w+:)?v>)(?=[^<])/g;
const TOKEN = /"[^"]*"|\\.|\[[^\]]*\]|./g;
const ENTITIES: Record<string, string> = { quot: '"', apos: "'", amp: '&', lt: '<', gt: '>' };

const attribute = (name: string): ((tag: string) => string | undefined) => {
  const pattern = new RegExp(`\\s${name}=(?:"([^"]*)"|'([^']*)')`);
  return (tag) => pattern.exec(tag)?.slice(1).join('');
};
const [formatId, formatCode, styleOf, typeOf] = [
  attribute('numFmtId'),
  attribute('formatCode'),
  attribute('s'),
  attribute('t'),
];

const isDigit = (token: string): boolean => token === '0' || token === '#';

/** What a format says about positive numbers, without its colour and locale. */
function tokensOf(format: string): string[] {
  const tokens = [...(format.match(TOKEN) ?? []), ';'];
  return tokens.slice(0, tokens.indexOf(';')).filter((token) => !/^\[[^<>=]/.test(token));
}

function isMask(format: string): boolean {
  const bare = tokensOf(format)
    .map((token) => (token.length > 1 ? '-' : token))
    .join('');
  return !/[a-z]/i.test(bare) && /^[^.,]*(00|[0#][- ()/]+[0#])/.test(bare);
}

export function masksOf(stylesXml: string): Masks {
  const [formats, masks] = [new Map<string | undefined, string>(), new Map<string, string>()];
  let style: number | undefined;
  for (const [, closes, name, tag = ''] of stylesXml.matchAll(STYLE_TAG)) {
    if (name === 'cellXfs') style = closes ? undefined : 0;
    else if (closes) continue;
    else if (name === 'numFmt') {
      const format = (formatCode(tag) ?? '').replace(/&(\w+);/g, (all, entity: string) => ENTITIES[entity] ?? all);
      if (format.length <= LONGEST_FORMAT && isMask(format)) formats.set(formatId(tag), format);
    } else if (style !== undefined) {
      const format = formats.get(formatId(tag));
      if (format) masks.set(String(style), format);
      style++;
    }
  }
  return masks;
}

/** The reader hands over a number's text but not its style, so the style is written into the text. */
export function markMasked(xml: string, masks: Masks): string {
  if (masks.size === 0) return xml;
  return xml.replace(VALUE, (start, _, tag: string) => {
    const style = styleOf(tag) ?? '0';
    return masks.has(style) && (typeOf(tag) ?? 'n') === 'n' ? `${start}${style}:` : start;
  });
}

export function sheetNumberOf(marked: string, masks: Masks): SheetNumber {
  const [first, digits] = marked.split(':');
  return digits === undefined ? new SheetNumber(marked) : new SheetNumber(digits, masks.get(first!));
}

/** The code that the sheet shows. */
export function maskedDigits(number: string, mask: string): string {
  const tokens = tokensOf(mask);
  if (!/^\d+$/.test(number) || tokens.some((token) => /^[[.,%?_*@]/.test(token)))
    throw new UnclearCell(`is shown otherwise by its format ${mask}: format the column as text, and enter it again`);
  const digits = [...number];
  const first = tokens.findIndex(isDigit);
  return tokens.reduceRight((shown, token, at) => {
    if (!isDigit(token)) return token.replace(/^\\|^"|"$/g, '') + shown;
    return (digits.splice(at === first ? 0 : -1).join('') || token.replace('#', '')) + shown;
  }, '');
}
