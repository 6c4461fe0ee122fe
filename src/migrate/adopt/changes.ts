import { redactUrls } from '../../problem/redact.js';
import { canonicalJson } from '../../record/digest.js';
import { textAt } from '../../record/fields.js';
import { isRecord, type KubeObject } from '../../record/object.js';
import { INSTALLER_MARKS, OWN_MARKS, withoutMarks } from './installers.js';

export interface Change {
  /** Such as `spec.template.spec.containers[manager].image`. */
  field: string;
  /** Says what happens to the field. It shows no value but an image, since any other may be a credential. */
  text: string;
  restarts: boolean;
}

const MARKS = [...INSTALLER_MARKS, ...OWN_MARKS];

/** What differs between two states of an object, apart from its status and the marks of who manages it. */
export function changesBetween(before: KubeObject, after: KubeObject): Change[] {
  const [old, next] = [before, after].map((object) => {
    const { status, metadata, ...content } = withoutMarks(object, MARKS);
    const { labels, annotations, finalizers, ownerReferences } = metadata;
    return { ...content, metadata: { labels, annotations, finalizers, ownerReferences } };
  });
  const podTemplates = podTemplatePaths(old, '');
  return differences(old, next, '').map(({ field, from, to }) => {
    const showsImage =
      field.endsWith('.image') && before.kind !== 'Secret' && typeof from === 'string' && typeof to === 'string';
    const verb = from === undefined ? 'added' : to === undefined ? 'removed' : 'changed';
    return {
      field,
      text: showsImage ? redactUrls(`${field} would be ${to}, not ${from}`) : `${field} would be ${verb}`,
      restarts: podTemplates.some((path) => `${field}.`.startsWith(path) || path.startsWith(`${field}.`)),
    };
  });
}

/** Found by their shape, so that those of custom workloads count too. Each ends with a dot. */
function podTemplatePaths(node: unknown, path: string): string[] {
  if (!isRecord(node)) return [];
  if (isRecord(node.spec) && Array.isArray(node.spec.containers)) return [path || 'spec.'];
  return Object.entries(node).flatMap(([key, child]) => podTemplatePaths(child, `${path}${key}.`));
}

function differences(from: unknown, to: unknown, field: string): { field: string; from: unknown; to: unknown }[] {
  if (canonicalJson(orNothing(from)) === canonicalJson(orNothing(to))) return [];
  if (isRecord(from) && isRecord(to)) {
    const keys = [...new Set([...Object.keys(from), ...Object.keys(to)])].sort();
    return keys.flatMap((key) => differences(from[key], to[key], field ? `${field}.${key}` : key));
  }
  const [old, next] = [byName(from), byName(to)];
  const named = old && next ? [...new Set([...old.keys(), ...next.keys()])] : [];
  const inItems = named.flatMap((name) => differences(old?.get(name), next?.get(name), `${field}[${name}]`));
  // Where no item differs, their order does.
  return inItems.length > 0 ? inItems : [{ field, from, to }];
}

function orNothing(value: unknown): unknown {
  return Array.isArray(value) && value.length === 0 ? undefined : value;
}

function byName(list: unknown = []): Map<string, unknown> | undefined {
  if (!Array.isArray(list)) return undefined;
  const items = new Map(list.map((item) => [textAt(item, 'name') ?? '', item]));
  return items.size === list.length && !items.has('') ? items : undefined;
}
