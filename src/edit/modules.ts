// What `module enable`, `disable` and `unmanage` change in the source.
import type { CatalogModule } from '../model/catalog.js';
import type { Cluster, ModuleEntry } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import { fail, ProblemError } from '../problem/problem.js';
import type { CustomResourcePolicy } from '../record/expectation.js';
import { chooseVersion } from '../resolve/choose-version.js';
import { closedGate } from '../resolve/gates.js';
import { pinnedBySettings } from '../resolve/pins.js';
import { Channel, Version } from '../schema/schema.js';
import { locate, within } from '../yaml/origin.js';
import {
  changeModule,
  type EntryEdit,
  type ModuleEditOptions,
  type ModuleEditResult,
  refuseUnknown,
  requireForm,
} from './change-module.js';
import { type ApprovalOptions, approveRemoval } from './removals.js';

export interface EnableOptions extends ModuleEditOptions {
  channel?: string;
  pin?: string;
  customResourcePolicy?: CustomResourcePolicy;
  /** Leave out the clusters that do not list the module. */
  listed?: boolean;
  /** Delete pins. This adds no entry, and leaves an unmanaged one unmanaged. */
  unpin?: boolean;
}

/** Lists the module, or manages it again. Fields that no option names stay as they are. */
export function enableModule(name: string, options: EnableOptions): Promise<ModuleEditResult> {
  const { channel, pin: version, customResourcePolicy, listed, unpin } = options;
  if (channel !== undefined) requireForm('channel', channel, Channel);
  if (version !== undefined) requireForm('version', version, Version);
  return changeModule(name, options, (source) => {
    const module = source.catalog.get(name) ?? refuseUnknown(name, source);
    if (module.problems.length > 0) throw new ProblemError(...module.problems);
    return {
      inSpec({ cluster, entry, index, warn }) {
        if (!entry && (listed || unpin)) return [];
        const present: Record<string, unknown> = { ...entry, customResourcePolicy: entry?.policy };
        const fields = Object.entries({ channel, version, customResourcePolicy }).filter(
          ([key, value]) => value !== undefined && value !== present[key],
        );
        const obsolete = unpin ? entry?.version && 'version' : entry?.managed === false && 'managed';
        if (entry && fields.length === 0 && !obsolete) return [];

        const origin = entry?.origin ?? within(cluster.origin, 'spec', 'modules');
        const wanted = { channel: channel ?? entry?.channel, version: unpin ? undefined : (version ?? entry?.version) };
        requireInstallable(source, module, cluster, { name, managed: true, policy: 'Ignore', origin, ...wanted });
        if (!entry) return [{ action: 'append', path: [], value: { name, ...Object.fromEntries(fields) } }];
        if (channel && wanted.version) {
          const message = `${cluster.name} stays pinned to ${wanted.version}. Add --unpin to follow the channel.`;
          warn({ code: 'pinned', message, position: locate(origin, 'version') });
        }
        const edits = fields.map(([key, value]): EntryEdit => ({ action: 'set', path: [index, key], value }));
        return obsolete ? [...edits, { action: 'remove', path: [index, obsolete] }] : edits;
      },
    };
  });
}

/** Takes the module out of the specs, and approves its removal, also where it has left them already. */
export function disableModule(name: string, options: ModuleEditOptions & ApprovalOptions): Promise<ModuleEditResult> {
  return changeModule(name, options, (source, clusters) => {
    const mandate = source.catalog.get(name)?.mandatory;
    if (mandate) {
      fail('mandatory-module', `${name} is mandatory. Take this mandate away first.`, locate(mandate.origin));
    }
    return {
      inSettings: approveRemoval(source.settings, name, clusters, options),
      inSpec({ cluster, entry, index }) {
        if (entry && !entry.managed) {
          const remedy = `To uninstall it, enable it and let that reach the cluster first. To leave it there, delete the entry.`;
          fail(
            'unmanaged-module',
            `${name} is unmanaged in ${cluster.name}. ${remedy}`,
            locate(entry.origin, 'managed'),
          );
        }
        return entry ? [{ action: 'remove', path: [index] }] : [];
      },
    };
  });
}

/** A cluster that is named gets an entry even if it has none, which stops a removal that is under way. */
export function unmanageModule(name: string, options: ModuleEditOptions): Promise<ModuleEditResult> {
  return changeModule(name, options, (source) => ({
    inSpec({ entry, index }) {
      if (entry) return entry.managed ? [{ action: 'set', path: [index, 'managed'], value: false }] : [];
      const isMeant = options.clusters ?? source.catalog.get(name)?.mandatory;
      return isMeant ? [{ action: 'append', path: [], value: { name, managed: false } }] : [];
    },
  }));
}

// The next render would otherwise fail for this cluster.
function requireInstallable(source: Source, module: CatalogModule, cluster: Cluster, entry: ModuleEntry): void {
  const context = { source, cluster, isFirstRender: false, channelModules: new Set<string>() };
  const { template, chosenBy } = pinnedBySettings(module, entry, context) ?? chooseVersion(module, cluster, entry);
  const gate = chosenBy !== 'mandate' && closedGate(module, template, cluster);
  if (gate) fail('closed-gate', gate.text, locate(entry.origin));
}
