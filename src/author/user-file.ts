import { basename, dirname } from 'node:path';
import { isUrl } from '../manifest/vendored.js';
import { fail } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { folderTree } from '../source/folder-tree.js';
import { download } from '../vendor/download.js';
import { decodeText } from '../yaml/decode.js';
import type { SourceText } from '../yaml/syntax.js';

// Files that the user names, which need not be in a fleet's source.

export function readFileIfThere(path: string): Buffer | undefined {
  return folderTree(dirname(path)).read(basename(path));
}

function requireFile(path: string): Buffer {
  return readFileIfThere(path) ?? fail('no-file', `There is no file ${path}. Check the path.`);
}

export function readUserFile(path: string): SourceText {
  return decodeText(path, requireFile(path));
}

/** Takes a path or a URL. */
export async function readUserBytes(place: string): Promise<Buffer> {
  return isUrl(place) ? download(place) : requireFile(place);
}

export async function readUserText(place: string): Promise<SourceText> {
  return decodeText(redactUrls(place), await readUserBytes(place));
}
