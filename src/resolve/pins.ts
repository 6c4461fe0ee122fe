import type { CatalogModule } from '../model/catalog.js';
import type { ModuleEntry } from '../model/cluster.js';
import { describeException, exceptionsIn } from '../model/exceptions.js';
import { within } from '../yaml/origin.js';
import { type Choice, requireTemplate } from './choose-version.js';
import type { InstallContext } from './install.js';

/** A pin in the settings outranks the channel, but neither a mandate nor a pin in the cluster's own spec. */
export function pinnedBySettings(
  module: CatalogModule,
  entry: ModuleEntry | undefined,
  { source, cluster }: InstallContext,
): Choice | undefined {
  const pin = exceptionsIn(source.settings).find('pins', module.name, cluster.labels).at(-1);
  if (!pin || module.mandatory || entry?.version) return undefined;
  const { version } = pin.rule;
  const origin = within(pin.origin, 'version');
  return {
    template: requireTemplate(module, version, origin, entry?.channel ?? cluster.channel),
    chosenBy: 'pin',
    reasons: [{ text: describeException(`The settings pin ${module.name} to ${version}`, pin), origin }],
  };
}
