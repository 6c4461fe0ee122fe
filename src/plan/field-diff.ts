import { canonicalJson } from '../record/digest.js';
import { textAt } from '../record/fields.js';
import { isRecord, valueAt } from '../record/object.js';
import type { FieldChange } from './report.js';

/** The smallest fields in which two values differ. It takes time linear in their size, which a diff by lines does not. */
export function diffFields(before: unknown, after: unknown, path = ''): FieldChange[] {
  if (before === after) return [];
  if (isRecord(before) && isRecord(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
    return keys.flatMap((key) => diffFields(valueAt(before, key), valueAt(after, key), childOf(path, key)));
  }
  if (Array.isArray(before) && Array.isArray(after)) return diffLists(before, after, path);
  return [{ path, before, after }];
}

function childOf(path: string, key: string): string {
  if (!/^[-\w]+$/.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === '' ? key : `${path}.${key}`;
}

function diffLists(before: unknown[], after: unknown[], path: string): FieldChange[] {
  const [oldItems, newItems] = [byName(before), byName(after)];
  if (oldItems && newItems) {
    const names = [...new Set([...oldItems.keys(), ...newItems.keys()])];
    const oldOrder = names.filter((name) => oldItems.has(name) && newItems.has(name));
    const newOrder = [...newItems.keys()].filter((name) => oldItems.has(name));
    return [
      ...(oldOrder.join() === newOrder.join() ? [] : [{ path: `${path} (order)`, before: oldOrder, after: newOrder }]),
      ...names.flatMap((name) => diffFields(oldItems.get(name), newItems.get(name), `${path}[${name}]`)),
    ];
  }
  if (before.length === 1 && after.length === 1 && isRecord(before[0]))
    return diffFields(before[0], after[0], `${path}[0]`);
  if (canonicalJson(before) === canonicalJson(after)) return [];
  const [gone, added] = [missingFrom(after, before), missingFrom(before, after)];
  const keptOrder = (list: unknown[], others: unknown[]): string => canonicalJson(missingFrom(others, list));
  // Where the items that stay also move, only the whole lists tell what happens.
  if (keptOrder(before, gone) !== keptOrder(after, added)) return [{ path, before, after }];
  return [{ path: `${path}[]`, ...(gone.length > 0 && { before: gone }), ...(added.length > 0 && { after: added }) }];
}

function byName(list: unknown[]): Map<string, unknown> | undefined {
  const items = new Map(list.map((item) => [textAt(item, 'name') ?? '', item]));
  return items.size === list.length && !items.has('') ? items : undefined;
}

function missingFrom(list: unknown[], items: unknown[]): unknown[] {
  const present = new Set(list.map(canonicalJson));
  return items.filter((item) => !present.has(canonicalJson(item)));
}
