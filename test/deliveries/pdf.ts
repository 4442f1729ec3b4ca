import { inflateSync } from 'node:zlib';

/** The number of pages, and the characters that the embedded fonts map their drawn glyphs to. */
export function readPdf(file: Buffer) {
  const source = file.toString('latin1');
  const codes = [...source.matchAll(/\/Length (\d+)\n[^>]*>>\nstream\n/g)]
    .map(({ index, 0: head, 1: length }) => file.subarray(index + head.length, index + head.length + Number(length)))
    .map((stream) => inflateSync(stream).toString('latin1'))
    .filter((stream) => stream.includes('beginbfrange'))
    .flatMap((map) => map.match(/\[.*\]/g)!.flatMap((list) => list.match(/[\da-f]{4}/g)!));
  return {
    pages: source.match(/\/Type \/Page\n/g)!.length,
    characters: new Set(codes.map((code) => String.fromCharCode(parseInt(code, 16)))),
  };
}
