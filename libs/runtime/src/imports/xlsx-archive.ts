import { setImmediate as breathe } from 'node:timers/promises';
import { LIMITS } from '@app/engine';
import { markMasked, masksOf, type Masks } from './masks.js';
import { badFile, tooLarge } from './options.js';
import { LAST_LINE } from './table.js';

/** Deflate expands a thousandfold at most, so one chunk cannot overshoot the limit by much. */
const CHUNK_BYTES = 8 * 1024;

const ROW_NUMBER = /<(?:\w+:)?row\s[^<>]*?\br=["']([^"']*)/g;
/** The tag is matched first and then searched, since one pattern for both would take quadratic time. */
const FILLED_CELL = /<(?:\w+:)?c\s[^<>]*(?<!\/)>/g;
const ADDRESS = /\sr=["']([A-Z]+)(\d+)["']/;
const ERROR_TYPE = /(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']/g;
const FORMULA_WITHOUT_RESULT = /<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/;

/** Counts what really comes out, since the sizes that an archive declares need not be true. */
async function unpackXml(bytes: Buffer): Promise<Map<string, Uint8Array[]>> {
  const { Unzip, UnzipInflate } = await import('fflate');
  const parts = new Map<string, Uint8Array[]>();
  let size = 0;
  const unzip = new Unzip((file) => {
    if (!/\.(xml|rels)$/.test(file.name)) return;
    const chunks: Uint8Array[] = [];
    parts.set(file.name, chunks);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      if ((size += chunk.length) > LIMITS.importUnpackedBytes)
        throw tooLarge(`${LIMITS.importUnpackedBytes / 2 ** 20} MiB when unpacked`);
      chunks.push(chunk);
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    unzip.push(bytes.subarray(at, at + CHUNK_BYTES), at + CHUNK_BYTES >= bytes.length);
    await breathe();
  }
  return parts;
}

/** The reader fills the whole rectangle from A1 to the farthest value, however empty it is. */
function areaOf(xml: string): number {
  let [rows, columns] = [0, 0];
  for (const [tag] of xml.matchAll(FILLED_CELL)) {
    const [, letters = '', row = 0] = ADDRESS.exec(tag) ?? [];
    if (letters.length > 3) return Infinity;
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    [rows, columns] = [Math.max(rows, Number(row)), Math.max(columns, column)];
  }
  let lastRow = 0;
  for (const [, row] of xml.matchAll(ROW_NUMBER)) lastRow = Math.max(lastRow, Number(row));
  return lastRow <= LAST_LINE ? Math.max(rows * columns, lastRow) : Infinity;
}

/** A copy of the workbook that is known to be within the limits, and in which the reader will take no broken cell for an empty one. */
export async function checkedWorkbook(bytes: Buffer): Promise<{ archive: Buffer; masks: Masks }> {
  const { zipSync } = await import('fflate');
  const files: [string, Uint8Array][] = [];
  let cells = 0;
  const parts = await unpackXml(bytes);
  const styles = [...parts].find(([name]) => /(^|\/)styles\d*\.xml$/.test(name))?.[1] ?? [];
  const masks = masksOf(Buffer.concat(styles).toString());
  for (const [name, chunks] of parts) {
    const xml = Buffer.concat(chunks.splice(0)).toString();
    if ((cells += areaOf(xml)) > LIMITS.importCells) throw tooLarge(`${LIMITS.importCells} cells`);
    const [, cell] = FORMULA_WITHOUT_RESULT.exec(xml) ?? [];
    if (cell) throw badFile(`The formula in ${cell} has no saved result. Open the file in a spreadsheet and save it`);
    files.push([name, Buffer.from(markMasked(xml.replace(ERROR_TYPE, '$1"str"'), masks))]);
  }
  const archive = zipSync(Object.fromEntries(files), { level: 0 });
  return { archive: Buffer.from(archive.buffer, archive.byteOffset, archive.length), masks };
}
