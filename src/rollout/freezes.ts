import { picks, type Settings } from '../model/settings/settings.js';
import { fail } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { Labels } from '../record/object.js';
import { describeInstant, parseInstant } from '../schema/time.js';
import { locate, within } from '../yaml/origin.js';
import type { Span } from './calendar.js';
import type { Verdict } from './change.js';

type Freeze = Span & Omit<NonNullable<Settings['freezes']>[number], 'begin' | 'end'>;

export class Freezes {
  /** Those that are not over, with the longest lasting first. */
  private readonly coming: Freeze[];

  /** Throws for a faulty freeze, as for any faulty setting: to go on would change what was meant to stand still. */
  constructor(
    settings: Settings,
    knownModules: () => Set<string>,
    private readonly now: number,
  ) {
    const all = (settings.freezes ?? []).map((freeze, index): Freeze => {
      const origin = within(settings.origin, 'freezes', index);
      const begin = freeze.begin ? parseInstant(freeze.begin, within(origin, 'begin')) : -Infinity;
      const end = freeze.end ? parseInstant(freeze.end, within(origin, 'end')) : Infinity;
      if (end <= begin) fail('invalid-freeze', 'A freeze must end after it begins. Correct it.', locate(origin, 'end'));
      return { ...freeze, begin, end, origin };
    });
    this.coming = all.filter(({ end }) => end > now).sort((a, b) => Number(a.end < b.end) - Number(a.end > b.end));
    for (const { module, origin } of this.coming) {
      if (module === undefined || knownModules().has(module)) continue;
      const message = `There is no module "${module}" to freeze. ${suggest(module, knownModules())}`;
      fail('unknown-module', message, locate(origin, 'module'));
    }
  }

  at(time: number, module: string, labels: Labels): Freeze | undefined {
    return this.coming.find(
      (freeze) =>
        freeze.begin <= time && time < freeze.end && (freeze.module ?? module) === module && picks(freeze, labels),
    );
  }

  /** `change` names what waits, such as `keda 1.2.0`. */
  judge(change: string, module: string, labels: Labels): Verdict {
    const freeze = this.at(this.now, module, labels);
    if (!freeze) return { reasons: [] };
    const until = freeze.end === Infinity ? undefined : freeze.end;
    const ending = until === undefined ? 'until it is taken out of the settings' : `until ${describeInstant(until)}`;
    const text = `${change} waits for the freeze ${JSON.stringify(freeze.reason)}, which lasts ${ending}.`;
    return { reasons: [], wait: { kind: 'window', reason: { text, origin: freeze.origin }, until } };
  }
}
