import validRange from 'semver/ranges/valid.js';
import { describeException, type Exception, EXCEPTION_KEYS, exceptionsIn } from '../model/exceptions.js';
import type { Source } from '../model/source.js';
import { type Problem, ProblemError } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import { DAY, parseInstant } from '../schema/time.js';
import { locate, within } from '../yaml/origin.js';
import type { ClusterPlan } from './cluster-plan.js';

const NOUNS = { pins: 'pin', patches: 'patch', moduleCRs: 'CR configuration' };
const FIXED_CR_FIELDS = ['apiVersion', 'kind', 'status'];

/**
 * Warns of exceptions that have expired or do nothing. Throws for a faulty one: to leave out a mistyped pin or patch
 * would change the very clusters that it is there to protect.
 */
export function checkExceptions(source: Source, plans: readonly ClusterPlan[], now: Date): Problem[] {
  const exceptions = exceptionsIn(source.settings);
  if (exceptions.all.length === 0) return [];
  const mandatory = [...source.catalog.values()].filter((module) => module.mandatory);
  const modules = new Set(source.catalog.keys());
  const used = new Set<Exception>();
  for (const { cluster, memory } of plans) {
    for (const { name } of memory?.expectation.modules ?? []) modules.add(name);
    if (!cluster) continue;
    for (const { name } of [...(cluster.modules ?? []), ...mandatory]) {
      modules.add(name);
      for (const key of EXCEPTION_KEYS) for (const found of exceptions.find(key, name, cluster.labels)) used.add(found);
    }
  }
  const faults = exceptions.all.flatMap((exception) => faultsOf(exception, modules));
  if (faults.length > 0) throw new ProblemError(...faults);

  return exceptions.all.flatMap((exception): Problem[] => {
    const { key, rule, origin } = exception;
    const what = `The ${NOUNS[key]} for ${rule.module}`;
    const warn = (code: string, message: string, ...path: string[]): Problem[] => [
      { code, message, position: locate(origin, ...path) },
    ];
    if (rule.expires && parseInstant(`${rule.expires}T00:00:00Z`, within(origin, 'expires')) + DAY <= now.getTime()) {
      const message = `${describeException(`${what} has expired`, exception)} It stays in force until you remove or extend it.`;
      return warn('expired-exception', message, 'expires');
    }
    if (key === 'pins' && source.catalog.get(rule.module)?.mandatory) {
      return warn('idle-exception', `${what} does nothing, since the module is mandatory. Remove it.`);
    }
    if (used.has(exception)) return [];
    return warn(
      'idle-exception',
      `${what} picks no cluster that has the module. Correct its selector, or remove it.`,
      'selector',
    );
  });
}

function faultsOf({ key, rule, origin }: Exception, modules: ReadonlySet<string>): Problem[] {
  const fault = (message: string, ...path: string[]): Problem[] => [
    { code: 'invalid-exception', message, position: locate(origin, ...path) },
  ];
  if (!modules.has(rule.module))
    return fault(`There is no module "${rule.module}". ${suggest(rule.module, modules)}`, 'module');
  if ('versions' in rule && validRange(rule.versions) === null) {
    return fault('This is no semver range. Write one such as ">=1.2.0 <1.5.0".', 'versions');
  }
  if (key === 'patches' && 'patch' in rule === 'path' in rule)
    return fault('A patch needs either "patch" or "path". Give one.');
  if (key === 'moduleCRs' && !('settings' in rule || 'replacement' in rule)) {
    return fault('This entry needs "settings" or "replacement". Add one.');
  }
  const fixed = FIXED_CR_FIELDS.find((field) => 'settings' in rule && Object.hasOwn(rule.settings ?? {}, field));
  return fixed
    ? fault(`Settings cannot change ${fixed}. Remove it, or give the CR as a replacement.`, 'settings', fixed)
    : [];
}
