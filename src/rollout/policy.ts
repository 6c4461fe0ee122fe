import { RE2JS } from 're2js';
import { Memo } from '../memo/memo.js';
import { fail, messageOf, type Problem } from '../problem/problem.js';
import type { Labels } from '../record/object.js';
import { matchesSelector } from '../record/selector.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import type { SourceText } from '../yaml/syntax.js';
import { openSpans, type Span, type Window } from './calendar.js';
import { type Match, readPolicyDocument } from './policy-document.js';
import { readWindow, zoneOf } from './read-window.js';

const MATCHED_LABELS: Record<keyof Match, string> = {
  globalAccountID: 'kyma-project.io/global-account-id',
  plan: 'kyma-project.io/broker-plan-name',
  region: 'kyma-project.io/region',
  platformRegion: 'kyma-project.io/platform-region',
};

type Matcher = (labels: Labels) => boolean;

interface Rule {
  matches: Matcher;
  windows: Window[];
}

/** Which clusters have their maintenance windows when. */
export class MaintenancePolicy {
  readonly origin: Origin;
  readonly warnings: Problem[];
  private readonly rules: Rule[];
  private readonly fallback: Window[];
  private readonly found = new Memo<string, Span | undefined>();

  /** Throws a `ProblemError` for a faulty policy. No upgrade starts with `minRemaining` or less of a window left. */
  constructor(
    source: SourceText,
    private readonly minRemaining: number,
  ) {
    const { policy, origin } = readPolicyDocument(source);
    const zone = zoneOf(policy, origin);
    this.origin = origin;
    this.rules = (policy.rules ?? []).map((rule, index) => {
      const at = within(origin, 'rules', index);
      const ruleZone = zoneOf(rule, at, zone);
      const { match, selector, windows = [] } = rule;
      if (match && selector)
        fail('invalid-policy', 'A rule takes match or selector. Keep one.', locate(at, 'selector'));
      return {
        matches: selector ? (labels) => matchesSelector(selector, labels) : matcherFor(match ?? {}, at),
        windows: windows.map((window, position) => readWindow(window, within(at, 'windows', position), ruleZone)),
      };
    });
    this.fallback = policy.default ? [readWindow(policy.default, within(origin, 'default'), zone)] : [];
    this.warnings = [...this.rules.flatMap(({ windows }) => windows), ...this.fallback].flatMap(warningsAbout);
  }

  /** The window that is open at `from`, or else the next. The default serves where the cluster's rule has none left. */
  nextWindow(labels: Labels, from: number): Span | undefined {
    const rule = this.rules.findIndex(({ matches }) => matches(labels));
    return this.found.get(`${rule} ${from}`, () => {
      const own = openSpans(this.rules[rule]?.windows ?? [], from);
      const spans = own.some(({ end }) => from + this.minRemaining < end) ? own : openSpans(this.fallback, from);
      return spans.find(({ begin, end }) => Math.max(begin, from) + this.minRemaining < end);
    });
  }
}

/** As in lifecycle-manager: patterns are not anchored, any one field suffices, and nothing matches an empty one. */
function matcherFor(match: Match, rule: Origin): Matcher {
  const matchers = Object.entries(MATCHED_LABELS).flatMap(([field, label]): Matcher[] => {
    const pattern = match[field as keyof Match];
    if (!pattern) return [];
    const regex = compile(pattern, within(rule, 'match', field));
    const results = new Memo<string, boolean>();
    return [({ [label]: value }) => !!value && results.get(value, () => regex.matcher(value).find())];
  });
  return (labels) => matchers.some((matches) => matches(labels));
}

function compile(pattern: string, origin: Origin): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    const message = `This is no regular expression as Go reads them (${messageOf(error).slice(0, 200)}). Correct it.`;
    return fail('invalid-policy', message, locate(origin));
  }
}

function warningsAbout(window: Window): Problem[] {
  if ('days' in window || window.begin < window.end) return [];
  const message = 'This window does not end after it begins, so it never opens. Correct it, or remove it.';
  return [{ code: 'empty-window', message, position: locate(window.origin, 'end') }];
}
