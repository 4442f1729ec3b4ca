import { createRequire } from 'node:module';
import { openSync, type Font, type GlyphRun } from 'fontkit';

/** In order of preference. The last two are large, and so are optional dependencies. */
const FAMILIES = [
  'noto-sans',
  'noto-sans-arabic',
  'noto-sans-hebrew',
  'noto-sans-thai',
  'noto-sans-sc',
  'noto-sans-kr',
];

/** The OpenType feature that also tells `layout` the direction, which PDFKit has no way to pass on. */
export const RIGHT_TO_LEFT = 'rtla';

/** Text in which each character is one glyph, wherever it stands. */
const UNSHAPED = /^[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Common}]*$/u;

const require = createRequire(import.meta.url);

/** A family comes as many small files, each for some ranges of characters. */
interface Subset {
  file: string;
  ranges: (readonly [first: number, last: number])[];
}

function subsetsOf(family: string): Subset[] {
  let listing: Record<string, string>;
  try {
    listing = require(`@fontsource/${family}/unicode.json`) as Record<string, string>;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return [];
    throw error;
  }
  // As in CSS, a later subset wins.
  return Object.entries(listing)
    .reverse()
    .map(([name, ranges]) => ({
      file: `@fontsource/${family}/files/${family}-${name.replace(/[[\]]/g, '')}-400-normal.woff`,
      ranges: ranges.split(',').map((range) => {
        const [first = '', last = first] = range.trim().slice(2).split('-');
        return [parseInt(first, 16), parseInt(last, 16)];
      }),
    }));
}

const SUBSETS = FAMILIES.flatMap(subsetsOf);

function open(file: string): Font {
  const font = openSync(require.resolve(file)) as Font;
  const shape = font.layout.bind(font);
  // Shaping takes most of the time of a long report, and most text can do without it.
  const layout = (text: string, features: string[] = []) => {
    const rightToLeft = features.includes(RIGHT_TO_LEFT);
    if (rightToLeft || !UNSHAPED.test(text)) return shape(text, [], null, null, rightToLeft ? 'rtl' : 'ltr');
    const glyphs = font.glyphsForString(text);
    const positions = glyphs.map((glyph) => ({ xAdvance: glyph.advanceWidth, yAdvance: 0, xOffset: 0, yOffset: 0 }));
    return { glyphs, positions, advanceWidth: positions.reduce((sum, { xAdvance }) => sum + xAdvance, 0) } as GlyphRun;
  };
  return Object.assign(font, { layout });
}

/** The fonts of one document. Each is opened when a character first needs it. */
export class Fonts {
  private readonly byFile = new Map<string, Font>();
  private readonly byCharacter = new Map<number, Font | undefined>();

  for(codePoint: number): Font | undefined {
    if (!this.byCharacter.has(codePoint)) this.byCharacter.set(codePoint, this.find(codePoint));
    return this.byCharacter.get(codePoint);
  }

  private find(codePoint: number): Font | undefined {
    for (const { file, ranges } of SUBSETS) {
      if (!ranges.some(([first, last]) => first <= codePoint && codePoint <= last)) continue;
      const font = this.byFile.get(file) ?? open(file);
      this.byFile.set(file, font);
      if (font.hasGlyphForCodePoint(codePoint)) return font;
    }
    return undefined;
  }
}
