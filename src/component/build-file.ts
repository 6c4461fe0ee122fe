import { dirname } from 'node:path';
import { fail } from '../problem/problem.js';
import { folderTree, relativePath } from '../source/folder-tree.js';
import { isOutside, readText } from '../source/tree.js';
import { buildComponent } from './build.js';
import { readBuildConfigs } from './config.js';
import type { BuiltComponent } from './write.js';

/** The config's paths may lead anywhere in the current folder, or else in the config's own. */
export async function buildComponents(file: string): Promise<BuiltComponent[]> {
  const root = isOutside(relativePath('.', file)) ? dirname(file) : '.';
  const tree = folderTree(root);
  const source =
    readText(tree, relativePath(root, file)) ?? fail('not-found', `There is no file ${file}. Check the path.`);
  const built: BuiltComponent[] = [];
  for (const config of readBuildConfigs(source)) built.push(await buildComponent(tree, config));
  return built;
}
