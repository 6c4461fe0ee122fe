import { structuredPatch } from 'diff';
import { writeYaml } from '../yaml/write.js';
import type { FieldChange, ObjectChange } from './report.js';
import { nameSome } from './wording.js';

const SIGNS = { add: '+', change: '!', remove: '-' };
const MOST_CRD_FIELDS = 20;
// The cost of a diff by lines is the square of this.
const MOST_EDITS = 500;

/** One object's changes, with the signs in the first column as in any diff. */
export function diffLines({ object, change, fields, only }: ObjectChange): string[] {
  const head = `${SIGNS[change]} ${object}${only ? `, only on ${nameSome(only)}` : ''}`;
  if (!object.startsWith('CustomResourceDefinition ')) return [head, ...fields.flatMap(fieldLines)];
  // A schema runs to thousands of lines, most of them descriptions.
  const shown = fields.filter(({ path }) => path !== '' && !path.endsWith('.description')).slice(0, MOST_CRD_FIELDS);
  const rest = change === 'change' ? fields.length - shown.length : 0;
  return [
    head,
    ...shown.flatMap((field) => (isBlock(field.before) || isBlock(field.after) ? outline(field) : fieldLines(field))),
    ...(rest > 0 ? [`    and ${rest} more, which -o json has`] : []),
  ];
}

const isBlock = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

function outline({ path, before, after }: FieldChange): string {
  return `${before === undefined ? '+' : after === undefined ? '-' : '!'}   ${path}`;
}

function fieldLines({ path, before, after }: FieldChange): string[] {
  const head = path === '' ? [] : [`    ${path}`];
  const indented = (line: string): string => `${line.charAt(0)}     ${line.slice(1)}`;
  if (typeof before === 'string' && typeof after === 'string' && before.includes('\n')) {
    const patch = structuredPatch('', '', before, after, '', '', { context: 2, maxEditLength: MOST_EDITS });
    if (patch)
      return [
        ...head,
        ...patch.hunks.flatMap(({ lines }, index) => (index > 0 ? [' …', ...lines] : lines)).map(indented),
      ];
  }
  const side = (sign: string, value: unknown): string[] =>
    value === undefined
      ? []
      : writeYaml(value)
          .trimEnd()
          .split('\n')
          .map((line) => indented(sign + line));
  return [...head, ...side('-', before), ...side('+', after)];
}
