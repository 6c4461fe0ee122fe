import { Memo } from '../../memo/memo.js';
import { type CatalogModule, templateFor } from '../../model/catalog.js';
import type { Source } from '../../model/source.js';
import type { Template } from '../../model/template.js';
import { compareVersions } from '../../model/version.js';
import { fail, type Problem } from '../../problem/problem.js';
import { suggest } from '../../problem/suggest.js';
import { locate } from '../../yaml/origin.js';
import { Release } from './release.js';

// Neither can be a channel's name. Each gives clusters one version, as a channel does.
const MANDATE = 'mandatory for all';
const HIGHEST = 'highest version';

/** A template that clusters would newly get. */
export interface Submission {
  release: Release;
  channels: string[];
  /** What those clusters run before. */
  predecessors: Release[];
}

export interface Submissions {
  submissions: Submission[];
  /** Faults that could hide a submission. */
  problems: Problem[];
}

/** What differs from `base`. Without one, what each channel gives, and each module's highest version. */
export async function findSubmissions(source: Source, base?: Source, only?: readonly string[]): Promise<Submissions> {
  const found: Submissions = { submissions: [], problems: [...source.unreadable] };
  for (const name of new Set(only ?? source.catalog.keys())) {
    const module =
      source.catalog.get(name) ??
      fail('unknown-module', `There is no module ${JSON.stringify(name)}. ${suggest(name, source.catalog.keys())}`);
    found.problems.push(...module.problems, ...danglingAssignments(module));
    found.submissions.push(...(await submissionsOf(module, source, base)));
  }
  return found;
}

async function submissionsOf(module: CatalogModule, source: Source, base?: Source): Promise<Submission[]> {
  const releases = new Memo<Template, Release>();
  const releaseIn = (where: Source, template: Template): Release =>
    releases.get(template, () => new Release(where, template));
  const baseModule = base?.catalog.get(module.name);
  const inBase = (template?: Template): Release | undefined => base && template && releaseIn(base, template);
  const [offers, baseOffers] = [offersOf(module), baseModule && offersOf(baseModule)];

  const submissions: Submission[] = [];
  for (const template of module.templates) {
    const release = releaseIn(source, template);
    const channels = [...offers].flatMap(([channel, offered]) => (offered === template ? channel : []));
    if (!base && channels.length === 0 && template !== module.templates[0]) continue;
    const lower = module.templates.find(({ version }) => compareVersions(version, template.version) < 0);
    const itsOldSelf = inBase(baseModule && templateFor(baseModule, template.version, template.channel));
    const befores = channels.map((channel) => inBase(baseOffers?.get(channel)));
    const predecessors = new Set<Release | undefined>();
    for (const before of channels.length > 0 ? befores : [itsOldSelf]) {
      if (!before) predecessors.add(lower && releaseIn(source, lower));
      else if (!(await before.equals(release))) predecessors.add(before);
    }
    if (predecessors.size > 0) {
      submissions.push({ release, channels, predecessors: [...predecessors].filter((one) => one !== undefined) });
    }
  }
  return submissions;
}

function offersOf(module: CatalogModule): Map<string, Template | undefined> {
  const { mandatory, release, channels, templates } = module;
  if (mandatory) return new Map([[MANDATE, templateFor(module, mandatory.version)]]);
  if (!release && channels.size === 0) return new Map([[HIGHEST, templates[0]]]);
  return new Map([...channels].map(([channel, { version }]) => [channel, templateFor(module, version, channel)]));
}

function danglingAssignments(module: CatalogModule): Problem[] {
  return [...module.channels.values(), ...(module.mandatory ? [module.mandatory] : [])]
    .filter(({ version }) => !templateFor(module, version))
    .map(({ version, origin }) => ({
      code: 'unknown-version',
      message: `No ModuleTemplate has ${module.name} ${version}. Add one, or change the version.`,
      position: locate(origin),
    }));
}
