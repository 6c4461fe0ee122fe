import { readdir, readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { kindOfFolder } from '../manifest/expand.js';
import { gatherYaml, withFilesOnDisk } from '../manifest/folder.js';
import { gatherChart } from '../manifest/helm.js';
import { gatherKustomization } from '../manifest/kustomize.js';
import type { Files } from '../ocm/files.js';
import { isUnder } from '../ocm/image-reference.js';
import { unpackFiles } from '../ocm/tar.js';
import type { Tree } from '../source/tree.js';
import { runTool } from '../tool/run.js';
import { writeYaml } from '../yaml/write.js';

/** What goes into `raw-manifest`: only files that rendering reads, so that nothing beside them gets published. */
export async function manifestFiles(tree: Tree, path: string): Promise<Files> {
  const kind = kindOfFolder(tree, path);
  if (kind === 'chart') return packagedChart(gatherChart(tree, path));
  if (kind === 'yaml') {
    const files = gatherYaml(tree, path);
    return relativeTo(files.has(path) ? posix.dirname(path) : path, files);
  }
  const files = gatherKustomization(tree, path);
  let root = path;
  while (root !== '.' && ![...files.keys()].every((file) => isUnder(file, root))) root = posix.dirname(root);
  if (root === path) return relativeTo(root, files);
  // The folder refers to its neighbours, so the archive starts above it, and needs a way in.
  const resources = [posix.relative(`/${root}`, `/${path}`)];
  const entry = writeYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources });
  return relativeTo(root, files).set('kustomization.yaml', Buffer.from(entry));
}

/** Helm itself decides what `.helmignore` leaves out. */
function packagedChart(files: Files): Promise<Files> {
  return withFilesOnDisk(files, async (cwd) => {
    await runTool('helm', ['package', './chart', '--destination=packaged'], { cwd });
    const [name = ''] = await readdir(`${cwd}/packaged`);
    const packaged = unpackFiles(await readFile(`${cwd}/packaged/${name}`), name, name);
    return new Map([...packaged].map(([file, content]) => [file.slice(file.indexOf('/') + 1), content]));
  });
}

function relativeTo(folder: string, files: Files): Files {
  return new Map([...files].map(([file, content]) => [posix.relative(`/${folder}`, `/${file}`), content]));
}
