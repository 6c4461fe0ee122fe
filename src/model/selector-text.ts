import { fail } from '../problem/problem.js';
import type { LabelSelector, Requirement } from '../record/selector.js';
import { LabelKey } from '../schema/schema.js';

const KEY = new RegExp(String(LabelKey.pattern));
const VALUE = /^[-\w.]*$/;
const EXISTENCE = /^(!?) ?([^ !=(),]+)$/;
const EQUALITY = /^([^ !=(),]+) ?(==?|!=) ?([^ ]*)$/;
const MEMBERSHIP = /^([^ !=(),]+) (in|notin) ?\(([^()]*)\)$/;

/** Reads a selector as `kubectl -l` takes it. An empty one is refused: it is usually an unset shell variable. */
export function parseSelector(text: string): LabelSelector {
  // Commas inside parentheses separate values, not requirements.
  const terms = text.replace(/\s+/g, ' ').split(/,(?![^()]*\))/);
  return { matchExpressions: terms.map((term) => parseRequirement(term.trim())) };
}

function parseRequirement(term: string): Requirement {
  const requirement = matchRequirement(term);
  if (requirement && KEY.test(requirement.key) && (requirement.values ?? []).every((value) => VALUE.test(value))) {
    return requirement;
  }
  const forms = 'tier=prod, tier!=dev, region in (eu,us), canary or !canary';
  return fail('invalid-selector', `${JSON.stringify(term)} is no label selector. Write terms such as ${forms}.`);
}

function matchRequirement(term: string): Requirement | undefined {
  const [, negation, name] = EXISTENCE.exec(term) ?? [];
  if (name) return { key: name, operator: negation ? 'DoesNotExist' : 'Exists' };
  const [, key, operator, operand = ''] = EQUALITY.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  if (!key) return undefined;
  const values = operand.split(',').map((value) => value.trim());
  return { key, operator: operator === '!=' || operator === 'notin' ? 'NotIn' : 'In', values };
}
