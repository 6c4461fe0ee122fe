import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packFiles } from '../ocm/tar.js';
import { fail } from '../problem/problem.js';
import type { Progress } from '../problem/progress.js';
import { runTool, tryTool } from '../tool/run.js';
import { BUNDLE_PATH, ENTRYPOINT, IMAGE_PATH, IMAGE_USER } from './layout.js';

const BUNDLE = new URL('../../dist/agent.mjs', import.meta.url);
const CRANE = { timeoutSeconds: 600 };
// Some registries deny a read of a repository that does not exist yet.
const NOT_THERE = /MANIFEST_UNKNOWN|NAME_UNKNOWN|NOT_FOUND|DENIED|status code 404/;

export interface ImageOptions {
  tag: string;
  /** Any image with Node 20 or later. */
  base: string;
  platforms: string[];
  ifMissing?: boolean;
  progress?: Progress;
}

/** Adds the bundled agent to a base image for each platform, with no container engine. Gives the result by digest. */
export async function pushAgentImage(options: ImageOptions): Promise<{ reference: string; pushed: boolean }> {
  const { tag, base, platforms, ifMissing, progress } = options;
  for (const reference of [tag, base]) {
    if (!/^[A-Za-z0-9][-\w.:/]*(?:@sha256:[0-9a-f]{64})?$/.test(reference)) {
      fail(
        'bad-image',
        'An image is named as in registry.example.com/team/agent:1.0.0, with no scheme or password. Correct --tag or --base.',
      );
    }
  }
  const repository = tag.replace(/@.*/, '').replace(/:[^:/]*$/, '');
  const existing = ifMissing ? await digestOf(tag) : undefined;
  if (existing) return { reference: `${repository}@${existing}`, pushed: false };
  if (tag.includes('@'))
    fail('bad-image', `${tag} is pinned to a digest, and only a tag can be pushed to. Give one with --tag.`);
  if (!existsSync(BUNDLE))
    fail('no-bundle', 'This copy of kyma-gitops lacks dist/agent.mjs. Run "npm run build" in it.');

  const folder = await mkdtemp(join(tmpdir(), 'kyma-gitops-image-'));
  try {
    const layer = join(folder, 'layer.tar');
    await writeFile(layer, packFiles(new Map([[BUNDLE_PATH.slice(1), await readFile(BUNDLE)]])));
    // A base for one platform gives the same image whatever is asked for.
    const images = new Set<string>();
    for (const [done, platform] of platforms.entries()) {
      progress?.('Pushing platforms', done, platforms.length);
      const config = [`--entrypoint=${ENTRYPOINT.join(',')}`, `--user=${IMAGE_USER}`, `--env=PATH=${IMAGE_PATH}`];
      images.add(
        await crane('mutate', base, `--platform=${platform}`, `--append=${layer}`, ...config, `--repo=${repository}`),
      );
    }
    const reference = await crane(
      'index',
      'append',
      ...[...images].map((image) => `--manifest=${image}`),
      `--tag=${tag}`,
    );
    return { reference, pushed: true };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function crane(...args: string[]): Promise<string> {
  return (await runTool('crane', args, CRANE)).toString().trim();
}

async function digestOf(tag: string): Promise<string | undefined> {
  const { ok, stdout, stderr } = await tryTool('crane', ['digest', tag], CRANE);
  if (ok) return stdout.toString().trim();
  return NOT_THERE.test(stderr) ? undefined : fail('crane-failed', `Cannot tell whether ${tag} exists: ${stderr}`);
}
