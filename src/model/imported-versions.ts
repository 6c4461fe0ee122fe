import { fail } from '../problem/problem.js';
import { DnsLabel, Version } from '../schema/schema.js';
import { locate, type Origin } from '../yaml/origin.js';

/** On a Kyma in the source. The downgrade guard starts from it until a module has been rendered. */
export const IMPORTED_VERSIONS = 'kyma-gitops/imported-versions';

const MODULE = new RegExp(String(DnsLabel.pattern));
const VERSION = new RegExp(String(Version.pattern));

export function isModuleVersion(module: string, version: string): boolean {
  return MODULE.test(module) && VERSION.test(version);
}

export function formatImportedVersions(versions: ReadonlyMap<string, string>): string {
  return [...versions].map(([module, version]) => `${module}=${version}`).join(', ');
}

export function readImportedVersions(
  annotations: Record<string, string> | null | undefined,
  kyma: Origin,
): Map<string, string> | undefined {
  const pairs = annotations?.[IMPORTED_VERSIONS]?.split(/[\s,]+/).filter(Boolean);
  const read = (pair: string): [string, string] => {
    const [module = '', version = '', ...rest] = pair.split('=');
    if (rest.length === 0 && isModuleVersion(module, version)) return [module, version];
    const message = `${JSON.stringify(pair.slice(0, 120))} is not a module and its version. Write it like keda=1.2.0.`;
    return fail('invalid-field', message, locate(kyma, 'metadata', 'annotations', IMPORTED_VERSIONS));
  };
  return pairs && new Map(pairs.map(read));
}
