import { setImmediate as breathe } from 'node:timers/promises';
import { LIMITS } from '@app/engine';
import { badFile, tooLarge } from './options.js';

/** Deflate expands a thousandfold at most, so one chunk cannot overshoot the limit by much. */
const CHUNK_BYTES = 8 * 1024;
const LAST_ROW = 2 ** 20;

const ROW_NUMBER = /<(?:\w+:)?row\s[^<>]*?\br=["']([^"']*)/g;
const FILLED_CELL = /<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!\/)>/g;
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
  for (const [, letters, row] of xml.matchAll(FILLED_CELL)) {
    const column = [...letters!].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    [rows, columns] = [Math.max(rows, Number(row)), Math.max(columns, column)];
  }
  let lastRow = 0;
  for (const [, row] of xml.matchAll(ROW_NUMBER)) lastRow = Math.max(lastRow, Number(row));
  return lastRow <= LAST_ROW ? Math.max(rows * columns, lastRow) : Infinity;
}

/** A copy of the workbook that is known to be within the limits, and in which the reader will take no broken cell for an empty one. */
export async function checkedWorkbook(bytes: Buffer): Promise<Buffer> {
  const { zipSync } = await import('fflate');
  const files: [string, Uint8Array][] = [];
  let cells = 0;
  for (const [name, chunks] of await unpackXml(bytes)) {
    const xml = Buffer.concat(chunks.splice(0)).toString();
    if ((cells += areaOf(xml)) > LIMITS.importCells) throw tooLarge(`${LIMITS.importCells} cells`);
    const [, cell] = FORMULA_WITHOUT_RESULT.exec(xml) ?? [];
    if (cell) throw badFile(`The formula in ${cell} has no saved result. Open the file in a spreadsheet and save it`);
    files.push([name, Buffer.from(xml.replace(ERROR_TYPE, '$1"str"'))]);
  }
  const archive = zipSync(Object.fromEntries(files), { level: 0 });
  return Buffer.from(archive.buffer, archive.byteOffset, archive.length);
}
