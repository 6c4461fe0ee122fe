import { type Static, Type } from '@sinclair/typebox';
import { Memo } from '../../memo/memo.js';
import { fail } from '../../problem/problem.js';
import { type Labels, valueAt } from '../../record/object.js';
import { type LabelSelector, matchesSelector } from '../../record/selector.js';
import { closed, optional, text } from '../../schema/schema.js';
import { validate } from '../../schema/validate.js';
import { readText, startOf, type Tree } from '../../source/tree.js';
import { locate, type Origin, within } from '../../yaml/origin.js';
import { readYaml } from '../../yaml/read.js';
import { deliverySettings } from './delivery.js';
import { exceptionSettings } from './exceptions.js';
import { moduleSettings } from './modules.js';
import { ocmSettings } from './ocm.js';
import { rolloutSettings } from './rollout.js';
import { verifySettings } from './verify.js';

export const SETTINGS_FILE = 'kyma-gitops.yaml';

export const SettingsDocument = closed({
  ...deliverySettings,
  ...moduleSettings,
  ...exceptionSettings,
  ...ocmSettings,
  ...rolloutSettings,
  ...verifySettings,
  ignore: optional(Type.Array(text('A file or folder.'), { description: 'Paths that are not searched for objects.' })),
});

export type Settings = Static<typeof SettingsDocument> & { origin: Origin };

export function readSettings(tree: Tree): Settings {
  const source =
    readText(tree, tree.follow(SETTINGS_FILE)) ??
    fail(
      'no-settings',
      'This file is missing. Name the folder that has it, or make one with `kyma-gitops init`.',
      startOf(SETTINGS_FILE),
    );
  const [document = { value: {}, origin: { source, document: 0, path: [] } }, second] = readYaml(source);
  if (second)
    fail(
      'invalid-settings',
      'The settings must be one document. Merge this one into the first.',
      locate(second.origin),
    );
  return { ...validate(schemaFor(document.value), document), origin: document.origin };
}

// Ajv compiles each schema object anew, and keeps it.
const schemas = new Memo<string, typeof SettingsDocument>();

// Compiling is the slow part of validating, and a file uses few of the keys.
function schemaFor(value: unknown): typeof SettingsDocument {
  const unused = Object.keys(SettingsDocument.properties).filter((key) => valueAt(value, key) === undefined);
  return schemas.get(unused.join(), () => ({
    ...SettingsDocument,
    properties: { ...SettingsDocument.properties, ...Object.fromEntries(unused.map((key) => [key, true])) },
  }));
}

/** The one way in which settings pick clusters. A rule without a selector picks all. */
export function picks({ selector }: { selector?: LabelSelector }, labels: Labels): boolean {
  return selector === undefined || matchesSelector(selector, labels);
}

type ModuleRule = { module: string; selector?: LabelSelector };
type ModuleRuleKey = {
  [K in keyof Settings]-?: NonNullable<Settings[K]> extends ModuleRule[] ? K : never;
}[keyof Settings];

/** The entries of one list in the settings that apply to a module in a cluster, each with its place in the file. */
export function rulesFor<K extends ModuleRuleKey>(
  settings: Settings,
  key: K,
  module: string,
  labels: Labels,
): { rule: NonNullable<Settings[K]>[number]; origin: Origin }[] {
  const rules: ModuleRule[] = settings[key] ?? [];
  return rules.flatMap((rule, index) =>
    rule.module === module && picks(rule, labels) ? [{ rule: rule, origin: within(settings.origin, key, index) }] : [],
  );
}
