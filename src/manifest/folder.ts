import { isUtf8 } from 'node:buffer';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { type Files, MAX_FILES, MAX_FILES_BYTES } from '../ocm/files.js';
import { fail } from '../problem/problem.js';
import { OBJECT_FILE } from '../source/scan.js';
import { byName, childPath, startOf, type Tree, type TreeEntry } from '../source/tree.js';
import { type Tool, type ToolOptions, tryTool } from '../tool/run.js';
import { withTempFolder } from '../tool/temp-folder.js';

const MAX_DEPTH = 32;
const TOOL_SECONDS = 120;

/** Collects files from a tree, within the limits of one module. */
export class FileGatherer {
  readonly files: Files = new Map();
  private bytes = 0;

  constructor(readonly tree: Tree) {}

  /** Undefined where there is no such file. Text loses its BOM and CRLFs, which depend on who checked it out. */
  add(path: string): Buffer | undefined {
    if (this.files.has(path)) return this.files.get(path);
    const saved = this.tree.read(this.tree.follow(path));
    if (!saved) return undefined;
    const isText = isUtf8(saved) && !saved.includes(0);
    const content = isText ? Buffer.from(new TextDecoder().decode(saved).replaceAll('\r\n', '\n')) : saved;
    this.files.set(path, content);
    if ((this.bytes += content.length) > MAX_FILES_BYTES || this.files.size > MAX_FILES) {
      const limits = `${MAX_FILES} files or ${MAX_FILES_BYTES / 2 ** 20} MiB`;
      fail('too-large', `With this file, the module has more than ${limits}. Link to less.`, startOf(path));
    }
    return content;
  }

  addFolder(folder: string, wanted: (name: string) => boolean, above: readonly string[] = []): void {
    const real = this.tree.follow(folder);
    if (above.includes(real) || above.length > MAX_DEPTH) {
      const message = `This folder is inside itself, or more than ${MAX_DEPTH} levels deep. Check its links.`;
      fail('too-deep', message, startOf(folder));
    }
    for (const { name } of this.tree.list(real)) {
      const path = childPath(folder, name);
      if (name.startsWith('.') && !wanted(name)) continue;
      if (isFolder(this.tree, path)) this.addFolder(path, wanted, [...above, real]);
      else if (wanted(name)) this.add(path);
    }
  }
}

/** One file, or the YAML and JSON files under a folder. */
export function gatherYaml(tree: Tree, path: string): Files {
  const gatherer = new FileGatherer(tree);
  if (isFolder(tree, path)) gatherer.addFolder(path, (name) => OBJECT_FILE.test(name) && !name.startsWith('.'));
  else gatherer.add(path);
  return gatherer.files;
}

export function isFolder(tree: Tree, path: string): boolean {
  return tree.list(tree.follow(path)).length > 0;
}

export function treeOf(files: Files): Tree {
  const folders = new Map<string, Map<string, TreeEntry>>();
  for (const file of files.keys()) {
    for (let path = file; path !== '.'; path = posix.dirname(path)) {
      const [folder, name] = [posix.dirname(path), posix.basename(path)];
      const entries = folders.get(folder) ?? new Map<string, TreeEntry>();
      folders.set(folder, entries.set(name, { name, type: path === file ? 'file' : 'folder' }));
    }
  }
  return {
    list: (folder) => [...(folders.get(folder)?.values() ?? [])].sort(byName),
    read: (path) => files.get(path),
    follow: (path) => path,
  };
}

/** Lends a temporary folder with these files, for a tool to read. */
export function withFilesOnDisk<T>(files: Files, use: (folder: string) => Promise<T>): Promise<T> {
  return withTempFolder((folder) => {
    for (const [path, content] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return use(folder);
  });
}

/** Runs a tool among these files. Its error may reach the output, so it must not name the temporary folder. */
export function runOnFiles(files: Files, tool: Tool, args: string[], options: ToolOptions): Promise<Buffer> {
  return withFilesOnDisk(files, async (cwd) => {
    const { ok, stdout, stderr } = await tryTool(tool, args, { cwd, timeoutSeconds: TOOL_SECONDS, ...options });
    if (ok) return stdout;
    const reason = stderr.replace(/^.*?Error: /s, '').replace(new RegExp(`[^\\s'"]*${basename(cwd)}/?`, 'g'), '');
    return fail(`${tool}-failed`, `${tool} failed: ${reason}`, options.position);
  });
}
