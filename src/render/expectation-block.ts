import { fail } from '../problem/problem.js';
import { canonicalJson } from '../record/digest.js';
import { type Expectation, EXPECTATION_FORMAT } from '../record/expectation.js';
import { EXPECT_ANNOTATION } from '../record/names.js';
import { isRecord } from '../record/object.js';
import { startOf } from '../source/tree.js';
import { parseJson } from '../yaml/json.js';
import type { SourceText } from '../yaml/syntax.js';
import { escapeUnprintable } from '../yaml/write.js';

// A cluster's Kyma CR is also its memory. The expectation stands in it as a block of JSON with a line per module,
// which diffs well, and can be read and replaced without parsing thousands of files as YAML.
const INDENT = '      ';
const BLOCK = new RegExp(`^ {4}${EXPECT_ANNOTATION}: \\|\\n((?:${INDENT}.*\\n)+)`, 'm');

/** The annotation's value in a Kyma CR that `withExpectation` is yet to fill. */
export const EMPTY_EXPECTATION = '{\n}\n';

export function withExpectation(kymaYaml: string, { modules, ...rest }: Expectation): string {
  const lines = modules.map(({ name, ...module }) => `${INDENT}{"name":"${name}",${canonicalJson(module).slice(1)}`);
  const block = `${INDENT}${canonicalJson(rest).slice(0, -1)},"modules":[\n${lines.join(',\n')}${lines.length > 0 ? '\n' : ''}${INDENT}]}\n`;
  return kymaYaml.replace(BLOCK, (whole, old: string) => whole.slice(0, -old.length) + escapeUnprintable(block));
}

export function readExpectation({ file, text }: SourceText): Expectation {
  const value = parseJson(BLOCK.exec(text)?.[1] ?? '');
  if (isRecord(value)) requireKnownFormat(value.format, EXPECTATION_FORMAT, file);
  return isExpectation(value) ? value : damaged(file, 'is damaged');
}

export function requireKnownFormat(format: unknown, known: number, file: string): void {
  if (typeof format === 'number' && format > known) {
    fail('newer-format', `A newer kyma-gitops wrote this, in format ${format}. Upgrade kyma-gitops.`, startOf(file));
  }
}

export function damaged(file: string, fault: string): never {
  const remedy =
    "Restore it from the output's git history. For a cluster that is gone, run `kyma-gitops cluster forget`.";
  return fail(
    'damaged-output',
    `This rendered file ${fault}, and the next render builds on it. ${remedy}`,
    startOf(file),
  );
}

// These values become paths.
const isFolderName = (value: unknown): boolean => typeof value === 'string' && /^\w[-+.\w]*$/.test(value);

function isExpectation(value: unknown): value is Expectation {
  const isModule = (module: unknown): boolean =>
    isRecord(module) &&
    isFolderName(module.name) &&
    (module.revision === undefined
      ? module.intent === 'remove' || module.intent === 'release'
      : isFolderName(module.revision));
  return (
    isRecord(value) &&
    value.format === EXPECTATION_FORMAT &&
    isFolderName(value.base) &&
    Array.isArray(value.modules) &&
    value.modules.every(isModule)
  );
}
