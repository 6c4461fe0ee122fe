import { type CatalogModule, templateFor } from '../model/catalog.js';
import type { Cluster, ModuleEntry } from '../model/cluster.js';
import type { Assignment } from '../model/release-meta.js';
import type { Template } from '../model/template.js';
import { sameVersion } from '../model/version.js';
import { fail } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { ModuleExpectation } from '../record/expectation.js';
import { locate, type Origin, within } from '../yaml/origin.js';
import type { Reason } from './decision.js';

export interface Choice {
  template: Template;
  chosenBy: NonNullable<ModuleExpectation['chosenBy']>;
  channel?: string;
  reasons: Reason[];
}

/** A mandate comes first, then a pin, then the channel. A module without channels takes its highest version. */
export function chooseVersion(module: CatalogModule, cluster: Cluster, entry: ModuleEntry | undefined): Choice {
  const { name, mandatory } = module;
  if (mandatory) {
    // An import must upgrade nothing, so this one pin outranks a mandate.
    const imported = cluster.importedVersions?.get(name);
    const stays = imported !== undefined && entry?.version !== undefined && sameVersion(entry.version, imported);
    const { version, origin } = stays ? { version: imported, origin: within(entry.origin, 'version') } : mandatory;
    const text = `${name} is mandatory, ${stays ? 'but pinned to its imported version,' : 'at'} ${version}.`;
    return { template: requireTemplate(module, version, origin), chosenBy: 'mandate', reasons: [{ text, origin }] };
  }
  if (entry?.version) {
    const origin = within(entry.origin, 'version');
    const template = requireTemplate(module, entry.version, origin, entry.channel ?? cluster.channel);
    return { template, chosenBy: 'pin', reasons: [{ text: `The spec pins ${name} to ${entry.version}.`, origin }] };
  }
  const [highest] = module.templates;
  if (highest && !module.release && module.channels.size === 0) {
    const text = `${name} has no channels, and ${highest.version} is its highest version.`;
    return { template: highest, chosenBy: 'highest', reasons: [{ text, origin: highest.origin }] };
  }
  return chooseByChannel(module, cluster, entry);
}

function chooseByChannel(module: CatalogModule, cluster: Cluster, entry: ModuleEntry | undefined): Choice {
  const channel = entry?.channel ?? cluster.channel;
  const assignment = module.channels.get(channel);
  if (!assignment) {
    const offered = [...module.channels.keys()].sort().join(', ') || 'none';
    const message = `${module.name} has no channel "${channel}". Its channels: ${offered}. Name one of them in the module's entry, or pin a version.`;
    fail('unknown-channel', message, locate(entry?.origin ?? cluster.origin, 'channel'));
  }
  const { template, gives, named, followed } = offerOf(module, channel, assignment);
  const follows: Reason = entry?.channel
    ? { text: named, origin: within(entry.origin, 'channel') }
    : { text: followed, origin: within(cluster.origin, 'spec', 'channel') };
  return { template, chosenBy: 'channel', channel, reasons: [follows, gives] };
}

/** What is the same for every cluster that takes a module from one channel. */
interface Offer {
  template: Template;
  gives: Reason;
  named: string;
  followed: string;
}

const offers = new WeakMap<Assignment, Offer>();

function offerOf(module: CatalogModule, channel: string, assignment: Assignment): Offer {
  const { version, origin } = assignment;
  const offer = offers.get(assignment) ?? {
    template: requireTemplate(module, version, origin, channel),
    gives: { text: `Channel ${channel} gives ${module.name} ${version}.`, origin },
    named: `The module's entry names channel ${channel}.`,
    followed: `The cluster follows channel ${channel}.`,
  };
  offers.set(assignment, offer);
  return offer;
}

export function requireTemplate(module: CatalogModule, version: string, origin: Origin, channel?: string): Template {
  const template = templateFor(module, version, channel);
  if (template) return template;
  const others = suggest(version, new Set(module.templates.map((other) => other.version)));
  return fail(
    'unknown-version',
    `No ModuleTemplate has ${module.name} ${version}. Add one, or change the version. ${others}`,
    locate(origin),
  );
}
