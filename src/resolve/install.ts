import { type CatalogModule, templateFor } from '../model/catalog.js';
import type { Cluster, ModuleEntry } from '../model/cluster.js';
import type { Source } from '../model/source.js';
import type { Template } from '../model/template.js';
import { compareVersions, sameVersion } from '../model/version.js';
import { fail } from '../problem/problem.js';
import type { HoldKind, ModuleExpectation } from '../record/expectation.js';
import { locate, within } from '../yaml/origin.js';
import { acceptance, acceptanceHint } from './acceptance.js';
import { spentApprovals } from './approvals.js';
import { type Choice, chooseVersion } from './choose-version.js';
import { type Decision, hold, type Reason } from './decision.js';
import { closedGate } from './gates.js';
import { pinnedBySettings } from './pins.js';

export interface InstallContext {
  source: Source;
  cluster: Cluster;
  /** Nothing has been rendered yet, so no entry in the settings can be older than a module. */
  isFirstRender: boolean;
  /** Modules that some cluster last got through a channel. */
  channelModules: ReadonlySet<string>;
}

/** For a module that the spec or a mandate asks for. Throws where there is no version to take, and none to stay at. */
export function decideInstall(
  module: CatalogModule,
  entry: ModuleEntry | undefined,
  previous: ModuleExpectation | undefined,
  context: InstallContext,
): Decision {
  const { cluster } = context;
  const choice = pinnedBySettings(module, entry, context) ?? chooseVersion(module, cluster, entry);
  const { template, chosenBy, channel, reasons } = choice;
  const next: ModuleExpectation = {
    name: module.name,
    intent: 'install',
    version: template.version,
    // Set later. V8 gives a copy that gains a key a hidden class of its own, which a large fleet cannot afford.
    revision: undefined,
    channel,
    policy: entry?.policy ?? 'CreateAndDelete',
    chosenBy,
    spentApprovals: spentApprovals(module.name, previous, context),
  };
  const decision: Decision = { next, previous, template, reasons };

  const obstacle = obstacleTo(choice, module, context);
  if (obstacle) {
    if (previous?.intent !== 'install')
      fail(`closed-${obstacle.kind}`, obstacle.reason.text, locate(entry?.origin ?? cluster.origin));
    return hold(decision, obstacle.kind, {
      ...obstacle.reason,
      text: `${obstacle.reason.text} It stays at ${previous.version}.`,
    });
  }

  const lastVersion = previous?.version ?? cluster.importedVersions?.get(module.name);
  if (!lastVersion || compareVersions(template.version, lastVersion) >= 0) return decision;
  const permission = downgradePermission(template, entry, context);
  return permission
    ? { ...decision, reasons: [...reasons, permission] }
    : refuseDowngrade(decision, module, template, lastVersion);
}

function obstacleTo(
  { template, chosenBy }: Choice,
  module: CatalogModule,
  { source, cluster, channelModules }: InstallContext,
): { kind: HoldKind; reason: Reason } | undefined {
  if (chosenBy === 'mandate') return undefined;
  const { name } = module;
  // The highest version is right only if the module really has no channels.
  if (chosenBy === 'highest' && source.unreadable.length > 0) {
    const text = `A source file is unreadable, and may hold the channels of ${name}. Fix that file.`;
    return { kind: 'source', reason: { text } };
  }
  if (chosenBy === 'highest' && channelModules.has(name)) {
    const text = `${name} was resolved by channel, but has no channels now. Restore its ModuleReleaseMeta, or pin a version.`;
    return { kind: 'source', reason: { text, origin: template.origin } };
  }
  const reason = closedGate(module, template, cluster);
  return reason && { kind: 'gate', reason };
}

function downgradePermission(
  template: Template,
  entry: ModuleEntry | undefined,
  { source, cluster }: InstallContext,
): Reason | undefined {
  if (entry?.allowDowngrade && sameVersion(entry.allowDowngrade, template.version)) {
    return {
      text: `The spec allows a downgrade to ${template.version}.`,
      origin: within(entry.origin, 'allowDowngrade'),
    };
  }
  return acceptance(source.settings, cluster.labels, template, 'downgrade');
}

function refuseDowngrade(decision: Decision, module: CatalogModule, wanted: Template, lastVersion: string): Decision {
  const inSpec = module.mandatory ? '' : `"allowDowngrade: ${wanted.version}" to its entry, or `;
  // Before a module's first render, what the import found stands in for the memory of it.
  const isImported = !decision.previous?.version;
  const previous = isImported
    ? { ...decision.next, intent: 'release' as const, version: lastVersion }
    : decision.previous;
  const held = hold({ ...decision, previous }, 'downgrade', {
    text: `Refused to downgrade ${module.name} from ${lastVersion} to ${wanted.version}. To allow it, add ${inSpec}"${acceptanceHint(wanted, 'downgrade')}" to the settings.`,
    origin: decision.reasons.at(-1)?.origin,
  });
  // A removal may be blocked or not yet seen, so the last version may still be running: bring that one back.
  const last = isImported || previous?.intent === 'remove' ? templateFor(module, lastVersion) : undefined;
  const restored = last && { template: last, next: { ...held.next, intent: 'install' as const } };
  return { ...held, ...restored, previous: decision.previous };
}
