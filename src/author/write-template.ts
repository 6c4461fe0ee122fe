import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { writeComponent } from '../component/write.js';
import { editFiles } from '../edit/edit-files.js';
import { realPath } from '../git/repository.js';
import type { CatalogModule } from '../model/catalog.js';
import { SETTINGS_FILE } from '../model/settings/settings.js';
import { sameVersion } from '../model/version.js';
import type { Signer } from '../ocm/signing/signature.js';
import { fail, type Problem, ProblemError } from '../problem/problem.js';
import { relativePath } from '../source/folder-tree.js';
import { writeAtomically } from '../tool/write-atomically.js';
import { decodeText } from '../yaml/decode.js';
import { locate } from '../yaml/origin.js';
import { readYaml } from '../yaml/read.js';
import { assignChannels, assignmentWarnings } from './assign-channels.js';
import { sourceAround } from './enclosing-fleet.js';
import type { ModuleConfig } from './module-config.js';
import { foreseenProblems, readModule } from './module.js';
import { signedComponent } from './sign-component.js';
import { componentOf, type NewFile, templateFileName, templateFiles, upstreamWarnings } from './template-files.js';
import { readFileIfThere } from './user-file.js';

export interface TemplateOptions {
  /** A fleet's own folder stands for its `modules/<name>`. */
  to: string;
  /** Default: the config's `channel`, if it has one. */
  channels?: string[];
  /** One template for each channel, and no ModuleReleaseMeta. */
  perChannel?: boolean;
  /** In place of the config's. */
  version?: string;
  /** Replace this version if it is there with other content. */
  overwrite?: boolean;
  /** A CTF archive that gets the module's OCM component too. */
  archive?: string;
  /** Signs the component, for a fleet with trust rules. */
  signer?: Signer;
}

export interface TemplateResult {
  module: string;
  version: string;
  channels: string[];
  /** Files that are new or changed. */
  written: string[];
  warnings: Problem[];
}

/** Turns a modulectl config into a ModuleTemplate, its manifest and its channel entries. */
export async function writeTemplate(configFile: string, options: TemplateOptions): Promise<TemplateResult> {
  const authored = await readModule(configFile, options.version);
  const { config, manifest } = authored;
  const { module, version } = config;
  const channels = [...new Set(options.channels ?? (config.channel && !config.mandatory ? [config.channel] : []))];
  const folder = existsSync(join(options.to, SETTINGS_FILE)) ? join(options.to, 'modules', module) : options.to;
  const { root, source } = sourceAround(folder);
  const existing = source.catalog.get(module);
  // Either could hide the module's channels, and a second ModuleReleaseMeta would stop all its clusters.
  const faults = [...source.unreadable, ...(existing?.problems ?? [])];
  if (faults.length > 0) throw new ProblemError(...faults);

  const perChannel = options.perChannel ? channelsForTemplates(config, channels, existing) : [];
  const place = relativePath(realPath(root), realPath(folder));
  const renewed = placesToRenew(config, perChannel, existing, place);
  const assigned = options.perChannel ? { files: [], edits: [] } : assignChannels(config, channels, existing);
  const unsigned = componentOf(authored);
  const component = options.signer ? await signedComponent(unsigned, options.signer) : unsigned;
  const files = [
    ...templateFiles(authored, component, perChannel).filter((file) =>
      isToWrite(file, folder, Boolean(options.overwrite) || renewed.has(file.name)),
    ),
    ...assigned.files,
  ];
  for (const path of assigned.files.map(({ name }) => join(folder, name)).filter((path) => existsSync(path))) {
    fail('exists', `${path} exists, but is not read as the ModuleReleaseMeta of ${module}. Correct or remove it.`);
  }

  if (options.archive) await writeComponent(component, resolve(options.archive), options.overwrite);
  // In this order, no file ever names one that is not there yet.
  for (const { name, text } of files) writeAtomically(join(folder, name), text);
  const edited = editFiles(root, assigned.edits).map((file) => relativePath(realPath('.'), join(root, file)));
  return {
    module,
    version,
    channels,
    written: [...files.map(({ name }) => join(folder, name)), ...edited],
    warnings: [
      ...config.warnings,
      ...manifest.warnings,
      ...upstreamWarnings(config),
      ...assignmentWarnings(config, channels, existing),
      ...foreseenProblems(authored, source.settings),
    ],
  };
}

function channelsForTemplates(config: ModuleConfig, channels: string[], existing?: CatalogModule): string[] {
  if (channels.length === 0 || config.mandatory) {
    fail('no-channel', '--per-channel needs a module that is not mandatory, and a --channel. Name one.');
  }
  if (!existing?.release) return channels;
  const message = `This ModuleReleaseMeta would overrule per-channel templates of ${config.module}. Leave out --per-channel.`;
  return fail('has-release-meta', message, locate(existing.release.origin));
}

/** The files of per-channel templates that move on to this version. Throws where a template would be there twice. */
function placesToRenew(
  config: ModuleConfig,
  perChannel: readonly string[],
  existing: CatalogModule | undefined,
  folder: string,
): Set<string> {
  const renewed = new Set<string>();
  for (const { channel, version, origin } of existing?.templates ?? []) {
    const isThisVersion = sameVersion(version, config.version);
    if (channel ? !perChannel.includes(channel) : !isThisVersion || perChannel.length > 0) continue;
    const name = templateFileName(config, channel);
    if (origin.source.file !== posix.join(folder, name) || readYaml(origin.source).length > 1) {
      const what = channel ? `the ${channel} channel of ${config.module}` : `${config.module} ${version}`;
      fail('duplicate-template', `This is already the template of ${what}. Remove it first.`, locate(origin));
    }
    if (!isThisVersion) renewed.add(name);
  }
  return renewed;
}

function isToWrite({ name, text }: NewFile, folder: string, mayReplace: boolean): boolean {
  const path = join(folder, name);
  const present = readFileIfThere(path);
  if (present && decodeText(path, present).text === text) return false;
  if (!present || mayReplace) return true;
  return fail('exists', `${path} exists with other content. Use a new version, or replace it with --overwrite.`);
}
