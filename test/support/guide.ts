import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { tempDir } from './cleanup.js';
import { CLI, PROJECT } from './fleet.js';
import { tryRun } from './process.js';

export interface GuideOptions {
  cwd: string;
  env?: Record<string, string | undefined>;
  /** What stands in for the page's example hosts and names, in every block. */
  replace?: Record<string, string>;
  /** Steps to take before the first block that contains their key, skipped blocks included. */
  before?: Record<string, () => unknown>;
}

const FENCE = /^( *)(`{3,})(\w*)(.*)\n([^]*?)^\1\2$/gm;

// Each block has a shell of its own, which takes over the folder and variables of the one before.
const PRELUDE = `set -aeuo pipefail
source "$GUIDE_STATE"
trap '{ export -p; printf "cd %q\\n" "$PWD"; } > "$GUIDE_STATE"; printf %s "$PWD" > "$GUIDE_STATE.cwd"' EXIT
`;

/** The environment of a user who has installed kyma-gitops, and has told git nothing but a name. */
export function userEnvironment() {
  const folder = tempDir();
  writeFileSync(join(folder, 'kyma-gitops'), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, { mode: 0o755 });
  writeFileSync(join(folder, 'gitconfig'), '[user]\nname = test\nemail = test@example.com\n');
  return { PATH: folder + delimiter + process.env.PATH, GIT_CONFIG_GLOBAL: join(folder, 'gitconfig') };
}

/**
 * Follows a page of the manual from top to bottom, and gives what each shell block printed.
 * The words after a block's language, which readers do not see, say what to do with it:
 *
 *     sh                        runs it; every command must succeed
 *     sh fails                  runs it; it must end with an error
 *     sh skip                   leaves it out, since it needs what a test cannot have
 *     yaml file=PATH            writes it to that file (in any language)
 *     yaml file=PATH append     adds it to the file's end
 *     text output               each line must be in the last shell block's output; … stands for any text
 */
export async function runGuide(page: string, { cwd, env, replace = {}, before = {} }: GuideOptions) {
  const state = join(tempDir(), 'state');
  writeFileSync(state, '');
  const environment = { ...userEnvironment(), ...env, GUIDE_STATE: state };
  const steps = new Map(Object.entries(before));
  const results: { script: string; stdout: string; stderr: string }[] = [];

  for (const { line, language, words, body } of blocksOf(readFileSync(resolve(PROJECT, page), 'utf8'))) {
    for (const [key, step] of steps) if (body.includes(key) && steps.delete(key)) await step();
    const text = Object.entries(replace).reduce((all, [from, to]) => all.replaceAll(from, () => to), body);
    const file = words.find((word) => word.startsWith('file='))?.slice('file='.length);
    if (file) {
      mkdirSync(dirname(resolve(cwd, file)), { recursive: true });
      (words.includes('append') ? appendFileSync : writeFileSync)(resolve(cwd, file), text);
    } else if (words.includes('output')) {
      const printed = results.at(-1).stdout + results.at(-1).stderr;
      const missing = text.split('\n').find((wanted) => !patternOf(wanted).test(printed));
      if (missing) throw new Error(`${page}:${line}: "${missing}" is not in the output:\n${printed}`);
    } else if (['sh', 'bash', 'shell'].includes(language) && !words.includes('skip')) {
      const { code, stdout, stderr } = await tryRun('bash', ['-c', PRELUDE + text], { cwd, env: environment });
      if ((code !== 0) !== words.includes('fails')) {
        throw new Error(`${page}:${line}: exit code ${code} from\n${text}\n${stdout}${stderr}`);
      }
      cwd = readFileSync(`${state}.cwd`, 'utf8');
      results.push({ script: text, stdout, stderr });
    }
  }
  if (results.length === 0) throw new Error(`${page} has no shell block to run`);
  if (steps.size > 0) throw new Error(`No block of ${page} contains: ${[...steps.keys()].join(', ')}`);
  return results;
}

function blocksOf(markdown: string) {
  return [...markdown.matchAll(FENCE)].map(({ 1: indent, 3: language, 4: info, 5: body, index }) => ({
    line: markdown.slice(0, index).split('\n').length,
    language,
    words: info.trim().split(/\s+/),
    body: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

/** Column widths differ with the data, so any run of spaces matches any other. */
function patternOf(line: string) {
  const escaped = line.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(escaped.replace(/ *… */g, '.*').replace(/ +/g, ' +'));
}
