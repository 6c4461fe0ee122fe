import satisfies from 'semver/functions/satisfies.js';
import { append, Memo } from '../memo/memo.js';
import type { Labels } from '../record/object.js';
import { type Origin, within } from '../yaml/origin.js';
import { picks, type Settings } from './settings/settings.js';

export const EXCEPTION_KEYS = ['pins', 'patches', 'moduleCRs'] as const;
export type ExceptionKey = (typeof EXCEPTION_KEYS)[number];

/** One entry of the settings. The same entry is always the same object. */
export interface Exception<K extends ExceptionKey = ExceptionKey> {
  key: K;
  index: number;
  rule: NonNullable<Settings[K]>[number];
  origin: Origin;
}

type ByValue = Map<string | undefined, Exception[]>;

/** A fleet may have an exception for each cluster, so those that name a label are found by it, not by trying all. */
class ExceptionIndex {
  readonly all: Exception[];
  private readonly byModule = new Map<string, Map<string, ByValue>>();
  private readonly inRange = new Memo<string, boolean>();

  constructor(settings: Settings) {
    this.all = EXCEPTION_KEYS.flatMap((key) =>
      (settings[key] ?? []).map((rule, index) => ({ key, index, rule, origin: within(settings.origin, key, index) })),
    );
    for (const exception of this.all) {
      const { module, selector } = exception.rule;
      const [label, value] = Object.entries(selector?.matchLabels ?? {})[0] ?? ['', undefined];
      const byLabel = this.byModule.get(module) ?? new Map<string, ByValue>();
      const byValue = byLabel.get(label) ?? new Map<string, Exception[]>();
      this.byModule.set(module, byLabel.set(label, byValue));
      append(byValue, value, exception);
    }
  }

  /** In the order of the settings. Without a version, ranges do not count. */
  find<K extends ExceptionKey>(key: K, module: string, labels: Labels, version?: string): Exception<K>[] {
    const found: Exception[] = [];
    for (const [label, byValue] of this.byModule.get(module) ?? []) {
      for (const exception of byValue.get(labels[label]) ?? []) {
        const { rule } = exception;
        const range = 'versions' in rule ? rule.versions : undefined;
        if (exception.key === key && picks(rule, labels) && this.covers(range, version)) found.push(exception);
      }
    }
    return found.sort((a, b) => a.index - b.index) as Exception<K>[];
  }

  private covers(range: string | undefined, version: string | undefined): boolean {
    if (range === undefined || version === undefined) return true;
    return this.inRange.get(`${version} ${range}`, () => satisfies(version, range, { includePrerelease: true }));
  }
}

const indexes = new WeakMap<Settings, ExceptionIndex>();

export function exceptionsIn(settings: Settings): ExceptionIndex {
  const index = indexes.get(settings) ?? new ExceptionIndex(settings);
  indexes.set(settings, index);
  return index;
}

/** A sentence, followed by who wants the exception, why and until when. */
export function describeException(sentence: string, { rule: { owner, reason, expires } }: Exception): string {
  const facts = [owner && `owner ${owner}`, expires && `expires ${expires}`, reason && JSON.stringify(reason)].filter(
    Boolean,
  );
  return `${sentence}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}.`;
}
