import { readdirSync, readFileSync } from 'node:fs';
import { readYaml } from '../../src/yaml/read.js';
import type { TestFleet } from './fleet.js';
import { corpusPath } from './optional.js';

export const readCorpus = (file: string) => readFileSync(corpusPath(file), 'utf8');

/** The YAML and JSON files below a corpus folder, by their paths in the corpus. */
export function corpusFiles(folder: string): string[] {
  return readdirSync(corpusPath(folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(?:yaml|json)$/.test(file))
    .map((file) => `${folder}/${file}`)
    .sort();
}

/** False for fragments, policies and modulectl's configuration. */
export const holdsObjects = (file: string) => /(?:^|[{,])\s*"?apiVersion"?:/m.test(readCorpus(file));

/** Every version of every upstream module. `id` can name a cluster. */
export function corpusModules() {
  return corpusFiles('modules')
    .filter((file) => file.endsWith('/manifest.yaml'))
    .map((file) => {
      const [, name, version] = file.split('/');
      return { name, version, id: `${name}-${version.replaceAll('.', '-')}`, folder: `modules/${name}/${version}` };
    });
}

/** Puts one of them in a fleet's catalogue, with its manifest byte for byte. */
export function addCorpusModule(fleet: TestFleet, { name, version, folder }: ReturnType<typeof corpusModules>[number]) {
  const [defaultCR] = readYaml({ file: folder, text: readCorpus(`${folder}/default-cr.yaml`) });
  return fleet.module(name, version, { objects: readCorpus(`${folder}/manifest.yaml`), data: defaultCR.value });
}
