import { isUtf8 } from 'node:buffer';
import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { fail, type Position } from '../problem/problem.js';
import { isRecord } from '../record/object.js';
import { findAmbiguousItem, hasAmbiguousWhiteSpace, refuseUnicodeLineBreaks } from './ambiguous.js';
import type { Origin } from './origin.js';
import { numericKey, readPlainScalar } from './scalars.js';
import { MAX_DEPTH, parseSyntax, type SourceText } from './syntax.js';

export const MAX_ALIASED_NODES = 1_000_000;
// Long text counts as several values, since it is written out once for each alias.
const CHARACTERS_PER_NODE = 64;
const STANDARD_TAG = 'tag:yaml.org,2002:';

const FITS_TAG = new Map<string, (value: unknown) => boolean>([
  ['null', (value) => value === null],
  ['bool', (value) => typeof value === 'boolean'],
  ['int', (value) => typeof value === 'bigint' || Number.isInteger(value)],
  ['float', (value) => typeof value === 'bigint' || typeof value === 'number'],
]);

export interface YamlDocument {
  value: unknown;
  origin: Origin;
  /** The first key given twice. As in kubectl, the last value wins; the caller decides if that is acceptable. */
  duplicateKey?: { key: string; position: Position };
}

/** Reads YAML or JSON as kubectl does. Empty documents are left out. */
export function readYaml(source: SourceText, { documents, positionAt } = parseSyntax(source)): YamlDocument[] {
  refuseUnicodeLineBreaks(source.text, positionAt);
  const budget = { aliasedNodes: MAX_ALIASED_NODES };
  return documents.flatMap(({ contents }, document) => {
    const reader = new NodeReader(source.text, positionAt, budget);
    const value = reader.read(contents, 0);
    return value === null ? [] : [{ value, origin: { source, document, path: [] }, duplicateKey: reader.duplicateKey }];
  });
}

/** Replaces each `List`, or typed list such as `KymaList`, by its items. */
export function flattenLists(documents: YamlDocument[]): YamlDocument[] {
  return documents.flatMap((document) => {
    const { value, origin } = document;
    if (!isRecord(value) || typeof value.kind !== 'string' || !value.kind.endsWith('List')) return [document];
    if (!Array.isArray(value.items)) return value.kind === 'List' && value.items === null ? [] : [document];
    // The API server leaves the type out of the items of some typed lists.
    const itemType = value.kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: value.kind.slice(0, -4) };
    return flattenLists(
      value.items.map((item: unknown, index) => ({
        ...document,
        value: isRecord(item) ? { ...itemType, ...item } : item,
        origin: { ...origin, path: [...origin.path, 'items', index] },
      })),
    );
  });
}

class NodeReader {
  duplicateKey: YamlDocument['duplicateKey'];
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly aliasTargets = new Map<ParsedNode, ParsedNode>();
  private openAliases = 0;

  constructor(
    private readonly text: string,
    private readonly positionAt: (offset: number) => Position,
    private readonly budget: { aliasedNodes: number },
  ) {}

  read(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    if (this.openAliases > 0 && (depth > MAX_DEPTH || (this.budget.aliasedNodes -= weight(node)) < 0)) {
      const limits = `${MAX_ALIASED_NODES} values or ${MAX_DEPTH} levels`;
      this.refuse(node, 'too-many-aliases', `Aliases expand past ${limits}. Write the values out.`);
    }
    if (isAlias(node)) return this.readAlias(node, node.source, depth);
    if (node.anchor && this.openAliases === 0) this.anchors.set(node.anchor, node);
    if (isScalar(node)) return this.readScalar(node);
    const misread = node.flow && findAmbiguousItem(node, this.text);
    if (misread) this.refuse(misread, 'yaml-ambiguous', 'YAML readers disagree on this item. Quote it.');
    if (isMap(node)) return this.readMap(node, depth);
    return node.items.map((item) => this.read(item, depth + 1));
  }

  // Reads the anchored node again, so that no two places share one mutable value.
  private readAlias(alias: ParsedNode, name: string, depth: number): unknown {
    const target =
      this.aliasTargets.get(alias) ??
      this.anchors.get(name) ??
      this.refuse(alias, 'yaml-syntax', 'No anchor comes before this alias. Define it, or quote the value.');
    this.aliasTargets.set(alias, target);
    this.openAliases++;
    const value = this.read(target, depth);
    this.openAliases--;
    return value;
  }

  private readScalar(node: Scalar.Parsed): unknown {
    const text = node.source;
    if (node.type !== 'PLAIN' && hasAmbiguousWhiteSpace(node, this.text)) {
      const remedy = 'Write the text on one line in double quotes, with \\n for each line break.';
      this.refuse(node, 'yaml-ambiguous', `YAML readers disagree on the blank lines in this text. ${remedy}`);
    }
    const type = node.tag?.replace(STANDARD_TAG, '');
    if (type === 'binary') return this.readBinary(node);
    if (type === undefined ? node.type !== 'PLAIN' : !FITS_TAG.has(type)) return text;
    const value = readPlainScalar(text);
    if (type !== undefined && !FITS_TAG.get(type)?.(value)) {
      this.refuse(node, 'yaml-syntax', `This value is no !!${type}. Correct the value, or drop the tag.`);
    }
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.refuse(node, 'yaml-syntax', `Kubernetes has no number ${text}. Quote it if it is text.`);
    }
    return value;
  }

  private readBinary(node: Scalar.Parsed): string {
    const bytes = Buffer.from(node.source, 'base64');
    if (bytes.toString('base64') !== node.source.replaceAll('\n', '') || !isUtf8(bytes)) {
      this.refuse(node, 'yaml-syntax', 'A !!binary value must be UTF-8 text in base64. For other data, drop the tag.');
    }
    return bytes.toString();
  }

  private readMap(node: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    let mergedKeys: Set<string> | undefined;
    for (const pair of node.items) {
      const key = this.readKey(pair.key, depth);
      const value = this.read(pair.value, depth + 1);
      if (key === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        // Unlike the YAML specification, kubectl lets a merge override the keys above it.
        for (const merged of [value].flat().reverse()) {
          if (!isRecord(merged))
            this.refuse(pair.key, 'yaml-syntax', 'Only mappings can be merged. Give << a mapping.');
          for (const [mergedKey, mergedValue] of Object.entries(merged)) {
            setOwn(map, mergedKey, mergedValue);
            (mergedKeys ??= new Set()).add(mergedKey);
          }
        }
        continue;
      }
      if (Object.hasOwn(map, key) && !mergedKeys?.delete(key)) {
        this.duplicateKey ??= { key, position: this.positionAt(pair.key.range[0]) };
      }
      setOwn(map, key, value);
    }
    return map;
  }

  private readKey(node: ParsedNode, depth: number): string {
    const key = this.read(node, depth + 1);
    if (typeof key === 'object') {
      this.refuse(node, 'yaml-syntax', 'A key must be text. Quote it, or render the template that this file is.');
    }
    if (typeof key === 'number' && isScalar(node)) return numericKey(node.source, key);
    return (key as string | number | bigint | boolean).toString();
  }

  private refuse(node: ParsedNode, code: string, message: string): never {
    return fail(code, message, this.positionAt(node.range[0]));
  }
}

function weight(node: ParsedNode): number {
  return 1 + (isScalar(node) ? Math.floor(node.source.length / CHARACTERS_PER_NODE) : 0);
}

function setOwn(map: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__')
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  else map[key] = value;
}
