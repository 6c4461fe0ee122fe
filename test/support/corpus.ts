import { readdirSync } from 'node:fs';
import { corpusPath } from './optional.js';

/** The YAML and JSON files below a corpus folder, as arguments for `corpusPath`. */
export function corpusFiles(folder: string): string[] {
  return readdirSync(corpusPath(folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(?:yaml|json)$/.test(file))
    .map((file) => `${folder}/${file}`)
    .sort();
}
