import { posix } from 'node:path';
import type { Problem } from '../problem/problem.js';
import { conflictBetween } from './duplicates.js';
import type { Assignment, ReleaseMeta } from './release-meta.js';
import type { Template } from './template.js';
import { compareVersions, sameVersion } from './version.js';

export interface CatalogModule {
  name: string;
  /** Highest version first. */
  templates: Template[];
  release?: ReleaseMeta;
  /** From the ModuleReleaseMeta, else from the templates. Empty for a community module. */
  channels: Map<string, Assignment>;
  mandatory?: Assignment;
  /** Faults in the module's own objects. Any of them could hide a version, so they stop all its clusters. */
  problems: Problem[];
}

export type Catalog = Map<string, CatalogModule>;

export function catalogModule(
  name: string,
  found: Template[],
  releases: ReleaseMeta[],
  invalid: Problem[],
): CatalogModule {
  const [release, ...otherReleases] = releases;
  const templates = found
    .map((template) => ({ ...template, component: release?.component ?? template.component }))
    .sort((a, b) => compareVersions(b.version, a.version));
  const conflicts = [
    ...otherReleases.map((other) => release && conflictBetween(release, other, `The ModuleReleaseMeta of ${name}`)),
    ...templateConflicts(templates),
  ];
  const perChannel = templates.flatMap((template) => (template.channel ? [[template.channel, template] as const] : []));
  return {
    name,
    templates,
    release,
    channels: release?.channels ?? new Map(perChannel),
    mandatory: release ? release.mandatory : templates.find((template) => template.mandatory),
    problems: [...invalid, ...conflicts.filter((conflict) => conflict !== undefined)],
  };
}

/** Per-channel templates may share a version: the channel's own wins, then one that has no channel. */
export function templateFor({ templates }: CatalogModule, version: string, channel?: string): Template | undefined {
  const candidates = templates.filter((template) => sameVersion(template.version, version));
  return (
    candidates.find((template) => template.channel === channel) ??
    candidates.find((template) => !template.channel) ??
    candidates[0]
  );
}

function templateConflicts(templates: Template[]): (Problem | undefined)[] {
  const seen = new Map<string, Template>();
  return templates.map((template) => {
    const { module, channel, version, mandatory } = template;
    const what =
      channel && !mandatory ? `The ${channel} channel of ${module}` : `${module} ${version.replace(/^v/, '')}`;
    const first = seen.get(what);
    if (first) return conflictBetween(comparable(first), comparable(template), what);
    seen.set(what, template);
    return undefined;
  });
}

// A catalog's copies differ in name and namespace alone, and equal links from two folders lead to two files.
function comparable(template: Template): Template {
  const { link, origin } = template;
  const isPath = link && !URL.canParse(link.target);
  const target = isPath && posix.join(posix.dirname(origin.source.file), link.target);
  return { ...template, name: '', namespace: '', ...(link && target && { link: { ...link, target } }) };
}
