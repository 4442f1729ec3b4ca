/** What a text means under each convention that can read it, such as `{ point: '1.234', comma: '1234' }`. */
export type Readings = Readonly<Record<string, string | undefined>>;

/** Why a cell cannot be taken. The message follows the cell's value. */
export class UnclearCell extends Error {}

/** A convention that holds for a whole file: the one that its option names, or else the only one that its cells prove. */
export class Spelling {
  private readonly proven = new Set<string>();

  constructor(
    private readonly option: string,
    private readonly chosen: string | undefined,
  ) {}

  learn(readings: Readings): void {
    const [only, other] = Object.keys(readings).filter((name) => readings[name] !== undefined);
    if (only && !other) this.proven.add(only);
  }

  /** `undefined` if no convention can read the text. */
  choose(readings: Readings): string | undefined {
    const possible = Object.entries(readings).filter(([, value]) => value !== undefined);
    if (possible.length === 0) return undefined;
    const { option, chosen, proven } = this;
    if (chosen) {
      if (readings[chosen] === undefined) throw new UnclearCell(`does not fit ${option}=${chosen}`);
      return readings[chosen];
    }
    if (possible.every(([, value]) => value === possible[0]![1])) return possible[0]![1];
    const settled = proven.size === 1 ? readings[[...proven][0]!] : undefined;
    if (settled !== undefined) return settled;
    const choices = possible.map(([name, value]) => `${option}=${name} for ${value}`);
    throw new UnclearCell(`is ambiguous: add ${choices.join(', or ')}`);
  }
}
