import bidiModule, { type Bidi } from 'bidi-js';
import type { Font } from 'fontkit';
import { Fonts, RIGHT_TO_LEFT } from './pdf-fonts.js';

// Its types describe the ES module, and Node loads the CommonJS one.
const bidi = (bidiModule as unknown as () => Bidi)();

const HAS_RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
const STAYS_IN_FONT = /[\p{M} \u200C\u200D]/u;
const INVISIBLE = /(?![\u200C\u200D])\p{Default_Ignorable_Code_Point}/gu;
const WORDS = / +|[^ ]+/g;
const LETTERS = /\P{M}\p{M}*|\p{M}+/gu;

/** A stretch of one font and one direction. Widths are in ems. */
export interface Span {
  readonly font: Font;
  readonly text: string;
  readonly features: string[];
  readonly width: number;
}

/** Spans from left to right. */
export interface Line {
  readonly spans: readonly Span[];
  readonly width: number;
  readonly rightToLeft: boolean;
}

/** What PDFKit leaves to its user: a font for each character, the order of mixed directions, and lines across fonts. */
export class Typesetter {
  /** The first character that no font had. */
  missing?: string;
  private readonly fonts = new Fonts();

  /** Breaks text into lines no wider than `width`. */
  lines(text: string, width = Infinity): Line[] {
    return text.split(/\r\n|[\r\n]/).flatMap((given) => {
      const paragraph = this.printable(given);
      const rightToLeft =
        HAS_RIGHT_TO_LEFT.test(paragraph) && bidi.getEmbeddingLevels(paragraph).paragraphs[0]?.level === 1;
      const whole = this.line(paragraph, rightToLeft);
      return whole.width <= width ? [whole] : this.wrap(paragraph, width).map((part) => this.line(part, rightToLeft));
    });
  }

  /** A character that no font has is spelt out, so that it is not lost. */
  private printable(text: string): string {
    const visible = text.normalize().replaceAll('\t', ' ').replace(INVISIBLE, '');
    return visible.replace(/[^ -~]/gu, (character) => {
      const codePoint = character.codePointAt(0)!;
      if (this.fonts.for(codePoint)) return character;
      const name = `U+${codePoint.toString(16).toUpperCase().padStart(4, '0')}`;
      this.missing ??= name;
      return `[${name}]`;
    });
  }

  private wrap(paragraph: string, width: number): string[] {
    const lines = [''];
    let used = 0;
    const place = (piece: string, breakable: boolean) => {
      const needed = this.line(piece, false).width;
      if (needed > width && breakable) return piece.match(LETTERS)!.forEach((letter) => place(letter, false));
      if (used > 0 && used + needed > width && piece.trim() !== '') {
        lines.push('');
        used = 0;
      }
      lines[lines.length - 1] += piece;
      used += needed;
    };
    for (const word of paragraph.match(WORDS) ?? []) place(word, true);
    return lines.map((line) => line.trimEnd());
  }

  private line(text: string, rightToLeft: boolean): Line {
    const mixed = rightToLeft || HAS_RIGHT_TO_LEFT.test(text);
    const embedding = mixed ? bidi.getEmbeddingLevels(text, rightToLeft ? 'rtl' : 'ltr') : undefined;
    const runs: { font: Font; level: number; start: number; text: string }[] = [];
    let start = 0;
    for (const given of text) {
      const level = embedding?.levels[start] ?? 0;
      const mirrored = level % 2 === 1 ? bidi.getMirroredCharacter(given) : null;
      const character = mirrored && this.fonts.for(mirrored.codePointAt(0)!) ? mirrored : given;
      const [codePoint, last] = [character.codePointAt(0)!, runs.at(-1)];
      const stays = last && STAYS_IN_FONT.test(character) && last.font.hasGlyphForCodePoint(codePoint);
      const font = stays ? last.font : this.fonts.for(codePoint)!;
      if (last?.font === font && last.level === level) last.text += character;
      else runs.push({ font, level, start, text: character });
      start += given.length;
    }
    if (embedding) {
      const places = new Map(bidi.getReorderedIndices(text, embedding).map((index, place) => [index, place]));
      runs.sort((a, b) => places.get(a.start)! - places.get(b.start)!);
    }
    const spans = runs.map(({ font, level, text }): Span => {
      const features = level % 2 === 1 ? [RIGHT_TO_LEFT] : [];
      return { font, text, features, width: font.layout(text, features).advanceWidth / font.unitsPerEm };
    });
    return { spans, rightToLeft, width: spans.reduce((sum, span) => sum + span.width, 0) };
  }
}
