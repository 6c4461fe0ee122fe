import type { Edit } from '../edit/edit.js';
import type { CatalogModule } from '../model/catalog.js';
import { compareVersions, sameVersion } from '../model/version.js';
import { fail, type Problem } from '../problem/problem.js';
import { locate, within } from '../yaml/origin.js';
import type { ModuleConfig } from './module-config.js';
import { type NewFile, releaseMetaFile } from './template-files.js';

/** Either a new ModuleReleaseMeta, or edits to the one that there is. Other channels stay as they are. */
export function assignChannels(
  config: ModuleConfig,
  channels: readonly string[],
  existing: CatalogModule | undefined,
): { files: NewFile[]; edits: Edit[] } {
  const { version, module, mandatory = false } = config;
  const release = existing?.release;
  if (!mandatory && channels.length === 0) return { files: [], edits: [] };
  const hasChannels = channels.length > 0 || Boolean(existing?.channels.size);
  if (hasChannels && (mandatory || existing?.mandatory)) {
    const message = `${module} cannot be mandatory and have channels. Make the config, --channel and the fleet agree.`;
    fail('mandatory-channel', message, locate(existing?.mandatory?.origin ?? within(config.origin, 'mandatory')));
  }
  if (!release) {
    // A ModuleReleaseMeta overrules per-channel templates, so it must take over their channels.
    const versions = new Map([...(existing?.channels ?? [])].map(([channel, given]) => [channel, given.version]));
    for (const channel of channels) versions.set(channel, version);
    const entries = [...versions].map(([channel, version]) => ({ channel, version }));
    return {
      files: [releaseMetaFile(config, mandatory ? { mandatory: { version } } : { channels: entries })],
      edits: [],
    };
  }
  const edits = (mandatory ? [undefined] : channels).flatMap((channel): Edit[] => {
    const assignment = channel ? release.channels.get(channel) : release.mandatory;
    if (!assignment)
      return [{ action: 'append', at: within(release.origin, 'spec', 'channels'), value: { channel, version } }];
    return sameVersion(assignment.version, version) ? [] : [{ action: 'set', at: assignment.origin, value: version }];
  });
  return { files: [], edits };
}

/** What the assignment does to clusters that its author may not expect. */
export function assignmentWarnings(
  { module, version }: ModuleConfig,
  channels: readonly string[],
  existing: CatalogModule | undefined,
): Problem[] {
  if (!existing) return [];
  if (channels.length > 0 && !existing.release && existing.channels.size === 0) {
    const message = `${module} had no channels, so every cluster got its highest version. Clusters that follow another channel than ${channels.join(' or ')} now find none. Give those channels a version too.`;
    return [{ code: 'first-channel', message }];
  }
  return channels.flatMap((channel) => {
    const before = existing.channels.get(channel)?.version;
    if (!before || compareVersions(before, version) <= 0) return [];
    const message = `The ${channel} channel goes back from ${before} to ${version}. Its clusters stay where they are until they allow the downgrade.`;
    return { code: 'channel-downgrade', message };
  });
}
