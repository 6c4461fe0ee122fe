import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { append, Memo } from '../memo/memo.js';
import { fail, messageOf, type Problem, ProblemError, problemsOf } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { folderTree } from '../source/folder-tree.js';
import { startOf } from '../source/tree.js';
import { editBytes, SharedWork } from './edit-text.js';
import type { Edit } from './edit.js';

interface EditedFile {
  file: string;
  before: Buffer;
  after: Buffer;
}

/** Edits files in the folder that their origins were read from: all of them, or none. Gives those that changed. */
export function editFiles(folder: string, edits: readonly Edit[], progress?: Progress): string[] {
  const tree = folderTree(folder);
  const targets = new Memo<string, string>();
  const byFile = new Map<string, Edit[]>();
  const firstNames = new Memo<string, string>();
  for (const edit of edits) {
    const { file } = edit.at.source;
    const target = targets.get(file, () => tree.follow(file));
    // A file that is also read through a symbolic link is edited once.
    if (firstNames.get(target, () => file) === file) append(byFile, target, edit);
  }

  const shared = new SharedWork();
  const problems: Problem[] = [];
  const files = [...byFile].flatMap(([file, own], index): EditedFile[] => {
    progress?.('Editing files', index, byFile.size);
    try {
      const before = readFileSync(join(folder, file));
      const after = editBytes(before, own as [Edit, ...Edit[]], shared);
      return after.equals(before) ? [] : [{ file, before, after }];
    } catch (error) {
      problems.push(...problemsOf(error));
      return [];
    }
  });
  if (problems.length > 0) throw new ProblemError(...problems);
  replaceAll(folder, files, progress);
  return files.map(({ file }) => file);
}

// Each new file is written in full before any takes its place, so that a full disk changes nothing.
function replaceAll(folder: string, files: EditedFile[], progress?: Progress): void {
  const id = randomUUID();
  const draftOf = (file: string, index: number): string => join(folder, dirname(file), `.${id}-${index}.tmp`);
  const drafts: string[] = [];
  let [current, replaced] = ['', 0];
  try {
    files.forEach(({ file, after }, index) => {
      progress?.('Writing files', index, files.length);
      const path = join(folder, (current = file));
      accessSync(path, constants.W_OK);
      drafts.push(draftOf(file, index));
      writeFileSync(draftOf(file, index), after, { flag: 'wx' });
      chmodSync(draftOf(file, index), statSync(path).mode);
    });
    for (const { file } of files) {
      renameSync(draftOf(file, replaced), join(folder, (current = file)));
      replaced++;
      progress?.('Replacing files', replaced, files.length);
    }
  } catch (error) {
    for (const draft of drafts.filter(existsSync)) rmSync(draft);
    for (const { file, before } of files.slice(0, replaced)) writeFileSync(join(folder, file), before);
    const { code = messageOf(error) } = error as NodeJS.ErrnoException;
    const message = `This cannot be written (${code}), so no file was changed. Check its permissions and the free space.`;
    fail('unwritable', message, startOf(current));
  }
}
