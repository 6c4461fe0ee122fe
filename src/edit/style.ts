// Writes new values the way that the file around them is written. Keys keep the order in which they were given.
import { isRecord } from '../record/object.js';
import { readPlainScalar } from '../yaml/scalars.js';
import { escapeUnprintable } from '../yaml/write.js';

export interface Style {
  isJson: boolean;
  /** One level of indentation. */
  step: string;
  /** What a list's dashes are indented by, under its key. */
  listStep: string;
}

// Safe in brackets too, and no date or time to a YAML 1.1 reader.
const PLAIN = /^(?!\d+[-:]\d)[A-Za-z0-9](?:(?:[-\w./@ ]|:(?=[\w/]))*[-\w./])?$/;

export function styleOf(text: string, isJson: boolean): Style {
  const step = (isJson ? /^([ \t]+)"/m : /^( +)\w/m).exec(text)?.[1] ?? '  ';
  return { isJson, step, listStep: /^( *)\w+:\n\1- /m.test(text) ? '' : step };
}

/** Whether a value has items or fields, and so may take lines of its own. */
export function isFilled(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** On one line. */
export function flowText(value: unknown, style: Style): string {
  if (Array.isArray(value)) return `[${flowItems(value, style)}]`;
  if (isRecord(value)) return isFilled(value) ? `{ ${flowItems(value, style)} }` : '{}';
  const isPlain = !style.isJson && typeof value === 'string' && PLAIN.test(value) && readPlainScalar(value) === value;
  return isPlain ? value : escapeUnprintable(JSON.stringify(value));
}

/** A collection's items on one line, without its brackets. */
export function flowItems(collection: object, style: Style): string {
  const label = (key: string): string => (Array.isArray(collection) ? '' : `${flowText(key, style)}: `);
  return Object.entries(collection)
    .map(([key, value]) => label(key) + flowText(value, style))
    .join(', ');
}

/** A collection's items as JSON over several lines, without its brackets. The first line has no indentation. */
export function jsonItems(collection: object, indent: string, { step }: Style): string {
  const lines = escapeUnprintable(JSON.stringify(collection, null, step))
    .split('\n')
    .slice(1, -1);
  return lines.map((line) => line.slice(step.length)).join(`\n${indent}`);
}

/** A collection's items as whole lines. */
export function blockLines(collection: object, indent: string, style: Style): string {
  const itemLines = (item: unknown): string =>
    `${indent}- ${isFilled(item) ? blockLines(item, `${indent}  `, style).trimStart() : `${flowText(item, style)}\n`}`;
  const fieldLines = ([key, value]: [string, unknown]): string =>
    `${indent}${flowText(key, style)}:${isFilled(value) ? `\n${linesUnderKey(value, indent, style)}` : ` ${flowText(value, style)}\n`}`;
  return (Array.isArray(collection) ? collection.map(itemLines) : Object.entries(collection).map(fieldLines)).join('');
}

export function linesUnderKey(value: object, keyIndent: string, style: Style): string {
  return blockLines(value, keyIndent + (Array.isArray(value) ? style.listStep : style.step), style);
}
