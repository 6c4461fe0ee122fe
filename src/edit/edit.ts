import { isRecord } from '../record/object.js';
import type { Origin, Path } from '../yaml/origin.js';

/**
 * One change to a source file. Paths and list indexes refer to the file as it was read, whatever other edits do.
 * `set` and `append` make the mappings and the list that are missing on the way.
 */
export type Edit =
  | { action: 'set'; at: Origin; value: unknown }
  | { action: 'append'; at: Origin; value: unknown }
  | { action: 'remove'; at: Origin };

/** Edits, sorted by the places that they reach. */
export interface EditTree {
  edits: Edit[];
  children: Map<Path[number], EditTree>;
}

/** The root's children are the file's documents. */
export function editTree(edits: readonly Edit[]): EditTree {
  const root: EditTree = { edits: [], children: new Map() };
  for (const edit of edits) {
    let tree = root;
    for (const step of [edit.at.document, ...edit.at.path]) {
      const child = tree.children.get(step) ?? { edits: [], children: new Map() };
      tree.children.set(step, child);
      tree = child;
    }
    tree.edits.push(edit);
  }
  return root;
}

export function isRemoved(tree: EditTree | undefined): boolean {
  return tree?.edits.some(({ action }) => action === 'remove') ?? false;
}

export function appended({ edits }: EditTree): unknown[] {
  return edits.flatMap((edit) => (edit.action === 'append' ? [asWritten(edit.value)] : []));
}

/** What a value must read as after the edits. Undefined if it is gone. */
export function editedValue(value: unknown, tree: EditTree | undefined): unknown {
  if (!tree) return value;
  if (isRemoved(tree)) return undefined;
  const set = tree.edits.findLast((edit) => edit.action === 'set');
  if (set) return asWritten(set.value);
  if (Array.isArray(value) || tree.edits.length > 0) {
    const items = (Array.isArray(value) ? value : []).map((item, index) => editedValue(item, tree.children.get(index)));
    return [...items.filter((item) => item !== undefined), ...appended(tree)];
  }
  const fields = new Map(Object.entries(isRecord(value) ? value : {}));
  for (const [key, child] of tree.children) fields.set(String(key), editedValue(fields.get(String(key)), child));
  const kept = [...fields].filter(([, field]) => field !== undefined);
  return kept.length > 0 || isRecord(value) ? Object.fromEntries(kept) : value;
}

// Fields that are undefined are left out.
function asWritten(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}
