import { posix } from 'node:path';
import type { Files } from '../ocm/files.js';
import { fail } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { isRecord } from '../record/object.js';
import { childPath, isOutside, startOf, type Tree } from '../source/tree.js';
import { decodeText } from '../yaml/decode.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import type { SourceText } from '../yaml/syntax.js';
import { FileGatherer, isFolder, runOnFiles } from './folder.js';

const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'];
// The fields that name files or folders, in a kustomization and in the configuration of kustomize's own plugins.
const PATH_FIELDS = new Set([
  ...['resources', 'bases', 'components', 'crds', 'configurations', 'patchesstrategicmerge', ...PLUGIN_FIELDS],
  ...['path', 'paths', 'files', 'envs', 'env', 'targetfilepath'],
]);
// These hold data, or paths into objects.
const OTHER_FIELDS = /^(?:metadata|target|options|generatorOptions|.*(?:labels|annotations|fieldSpecs|paths))$/i;

export function kustomizationIn(tree: Tree, folder: string): string | undefined {
  const names = tree.list(tree.follow(folder)).map(({ name }) => name);
  const name = KUSTOMIZATION_FILES.find((candidate) => names.includes(candidate));
  return name && childPath(folder, name);
}

/** Exactly the files that a kustomization reads. Refuses whatever kustomize would fetch. */
export function gatherKustomization(tree: Tree, root: string): Files {
  const gatherer = new FileGatherer(tree);
  const visited = new Set<string>();

  const visitText = (source: SourceText, folder: string, holdsPlugins: boolean): void => {
    for (const { value, origin } of readYaml(source)) visitValue(value, '', origin, folder, holdsPlugins);
  };

  const visitValue = (value: unknown, field: string, origin: Origin, folder: string, holdsPlugins: boolean): void => {
    if (Array.isArray(value)) {
      value.forEach((item, index) => visitValue(item, field, within(origin, index), folder, holdsPlugins));
    } else if (isRecord(value) && !OTHER_FIELDS.test(field)) {
      for (const [key, item] of Object.entries(value)) {
        visitValue(item, key.toLowerCase(), within(origin, key), folder, holdsPlugins);
      }
    } else if (typeof value === 'string' && value !== '' && PATH_FIELDS.has(field)) {
      const isPlugin = PLUGIN_FIELDS.includes(field) || (holdsPlugins && field === 'resources');
      if (!/\n|^\s*\{/.test(value)) visitPath(field === 'files' ? value.replace(/^[^=/]*=/, '') : value, isPlugin);
      else if (isPlugin) visitText({ file: origin.source.file, text: value }, folder, false);
    }

    function visitPath(link: string, isPlugin: boolean): void {
      const path = posix.join(folder, link).replace(/\/$/, '');
      const isLocal = !isOutside(path) && !posix.isAbsolute(link) && !link.includes(':');
      if (isLocal && isFolder(tree, path)) return visitFolder(path, isPlugin);
      const content = isLocal ? gatherer.add(path) : undefined;
      if (!content) {
        const message = `"${redactUrls(link)}" is not among the module's files, and rendering fetches nothing. Copy it in, or correct the path.`;
        fail('no-manifest', message, locate(origin));
      }
      if (isPlugin && isNew(`${folder} ${path}`)) visitText(decodeText(path, content), folder, false);
    }
  };

  const isNew = (key: string): boolean => !visited.has(key) && Boolean(visited.add(key));

  const visitFolder = (folder: string, holdsPlugins: boolean): void => {
    const file = kustomizationIn(tree, folder);
    const content = file && isNew(`${holdsPlugins} ${tree.follow(folder)}`) && gatherer.add(file);
    if (content) visitText(decodeText(file, content), folder, holdsPlugins);
  };

  visitFolder(root, false);
  return gatherer.files;
}

export function runKustomize(tree: Tree, folder: string, title: string): Promise<Buffer> {
  const options = { position: startOf(title), env: { GIT_ALLOW_PROTOCOL: 'none' } };
  return runOnFiles(gatherKustomization(tree, folder), 'kustomize', ['build', `./${folder}`], options);
}
