import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { openSource } from '../../fleet/source-checkout.js';
import { Repository } from '../../git/repository.js';
import { treeOf } from '../../manifest/folder.js';
import { SETTINGS_FILE } from '../../model/settings/settings.js';
import { readSource, type Source } from '../../model/source.js';
import { fail, problemsOf } from '../../problem/problem.js';
import { canonicalJson } from '../../record/digest.js';
import { readAsFleet } from '../enclosing-fleet.js';
import { CONFIG_FILE } from '../module-config.js';
import { readModule } from '../module.js';
import { componentOf, templateFiles } from '../template-files.js';

export interface SourcesOptions {
  /** A fleet's folder, or a module's with `module-config.yaml`. Default: the current one. */
  source?: string;
  /** The git revision that the change is to be merged into. */
  base?: string;
}

/** The source with the change, and without. */
export async function openSources({ source = '.', base }: SourcesOptions): Promise<{ source: Source; base?: Source }> {
  const config = join(source, CONFIG_FILE);
  if (existsSync(config) && !existsSync(join(source, SETTINGS_FILE))) {
    if (base !== undefined) fail('no-settings', `${source} is a module's folder. Leave out --base, or name a fleet.`);
    return { source: await fleetOfModule(config) };
  }
  return { source: await readFleet(source), base: base === undefined ? undefined : await loadBase(source, base) };
}

// No folder is left out as output, or a template could hide in it. Real output is known by its lock.
async function readFleet(source: string, ref?: string): Promise<Source> {
  return readSource((await openSource({ source, ref })).tree);
}

async function fleetOfModule(config: string): Promise<Source> {
  const module = await readModule(config);
  const files = templateFiles(module, componentOf(module));
  return readAsFleet(treeOf(new Map(files.map(({ name, text }) => [name, Buffer.from(text)]))));
}

/** Undefined where there was no readable fleet yet, so that all of it is verified. */
async function loadBase(source: string, base: string): Promise<Source | undefined> {
  const repository = Repository.holding(source);
  const tip = await repository?.commitOf(base);
  if (!repository || !tip) fail('unknown-ref', `${source} has no git revision "${base}". Check the name, or fetch it.`);
  // What others have merged since the branch began is not part of this change. A shallow clone cannot tell.
  const ref = (await repository.run(['merge-base', tip, 'HEAD'], { expected: [1] })) || tip;
  try {
    return await readFleet(source, ref);
  } catch (error) {
    problemsOf(error);
    return undefined;
  }
}

/** A change can loosen the gate that judges it. Only a reviewer can tell if it may. */
export function policyNotes(source: Source, base: Source): string[] {
  const policyOf = ({ tree, settings: { verify = {}, ignore } }: Source): string => {
    const files = [...(verify.keys ?? []), ...(verify.authorities ?? []).map(({ ca }) => ca)];
    const contents = files.map((file) => tree.read(posix.join('.', file))?.toString().replaceAll('\r', '') ?? '');
    return canonicalJson([verify, ignore ?? [], contents]);
  };
  return policyOf(source) === policyOf(base)
    ? []
    : [`This change also edits the gate's own rules: "verify" or "ignore" in ${SETTINGS_FILE}, or a key. Review that.`];
}
