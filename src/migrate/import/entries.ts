import { type CatalogModule, templateFor } from '../../model/catalog.js';
import type { Cluster, ModuleEntry } from '../../model/cluster.js';
import type { SourceModuleEntry } from '../../model/kyma-schema.js';
import { sameVersion } from '../../model/version.js';
import { closedGate } from '../../resolve/gates.js';
import type { ImportedCatalog } from './catalog.js';
import type { Installed } from './installed.js';

export interface EntryContext extends Pick<ImportedCatalog, 'catalog' | 'incomplete'> {
  cluster: Cluster;
  installed: Installed;
  /** Leave every module with its present installer. */
  unmanaged?: boolean;
  warn: (code: string, message: string) => void;
}

type Listed = Pick<ModuleEntry, 'name' | 'channel' | 'version' | 'managed' | 'policy'>;

/** The entries under which the first render gives each module the version that it has. */
export function entriesOf(context: EntryContext, mandatory: readonly string[]): SourceModuleEntry[] {
  const listed = context.cluster.modules ?? [];
  const mandated = mandatory
    .filter((name) => !listed.some((entry) => entry.name === name))
    .flatMap((name) => entryFor({ name, managed: true, policy: 'CreateAndDelete' }, context))
    .filter(({ version, managed }) => version !== undefined || managed === false);
  return [...listed.flatMap((entry) => entryFor(entry, context)), ...mandated];
}

function entryFor(entry: Listed, context: EntryContext): SourceModuleEntry[] {
  const { cluster, catalog, incomplete, installed, warn } = context;
  const { name } = entry;
  const module = catalog.get(name);
  const running = installed.versions.get(name);
  if (!module && catalog.size > 0 && !incomplete.has(name) && !running) {
    warn('unknown-module', `No template is for ${name}, and no installed version is known, so its entry is left out.`);
    return [];
  }
  const channel = entry.channel === 'none' ? undefined : entry.channel;
  const offered = module && !incomplete.has(name) ? offeredVersion(module, channel ?? cluster.channel) : undefined;
  const version =
    running && !(offered && sameVersion(offered, running)) ? running : running ? undefined : entry.version;

  if (!module) warn('no-template', `No template is for ${name}. Add it before you render.`);
  const obstacle = entry.managed && obstacleTo(entry, running ?? version ?? offered, context);
  if (obstacle) warn('left-unmanaged', `${name} is left unmanaged. ${obstacle}`);
  return [
    {
      name,
      channel,
      version,
      ...((!entry.managed || obstacle || context.unmanaged) && { managed: false }),
      ...(entry.policy === 'Ignore' && { customResourcePolicy: entry.policy }),
    },
  ];
}

/** Unset for a module without channels too: its highest version changes with each template that is added. */
function offeredVersion({ mandatory, channels }: CatalogModule, channel: string): string | undefined {
  return (mandatory ?? channels.get(channel))?.version;
}

/** Why to manage the module would change it, or fail its cluster's render. */
function obstacleTo(entry: Listed, version: string | undefined, context: EntryContext): string | undefined {
  const { cluster, catalog, installed } = context;
  if (installed.unknown.has(entry.name)) {
    return 'Its status has no version, yet it may be running. Pin the version that runs, then enable it.';
  }
  const module = catalog.get(entry.name);
  if (!module) return undefined;
  const channel = entry.channel ?? cluster.channel;
  const wanted = version ?? (module.release || module.channels.size > 0 ? undefined : module.templates[0]?.version);
  if (!wanted) return `It has no channel "${channel}". Name another, then enable it.`;
  const template = templateFor(module, wanted, channel);
  if (!template) return `No template has its version ${wanted}. Add one, then enable it.`;
  return module.mandatory ? undefined : closedGate(module, template, cluster)?.text;
}
