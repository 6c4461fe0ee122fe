// `ocm mirror` against a loop of `crane copy`, and its memory with a large layer. Needs crane and docker-registry.
// Usage: npm run build && node bench/mirror.js [IMAGES] [LAYER_MEGABYTES]
import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync, truncateSync } from 'node:fs';
import { register } from 'node:module';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Header } from 'tar';

register('../test/support/typescript-hooks.js', import.meta.url);
const { withLatency } = await import('../test/ocm/proxy.js');
const { pushImage, writeFiles } = await import('../test/ocm/support.js');
const { cleanUp, tempDir } = await import('../test/support/cleanup.js');
const { CLI, deployment, TestFleet } = await import('../test/support/fleet.js');
const { run } = await import('../test/support/process.js');
const { startRegistry } = await import('../test/support/registry.js');

const [imageCount = 50, layerMegabytes = 1024] = process.argv.slice(2).map(Number);
const LATENCY_MILLISECONDS = 50;
const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

async function report(title, action) {
  const started = performance.now();
  const megabytes = await action();
  const seconds = (performance.now() - started) / 1000;
  console.log(
    `${title.padEnd(50)}${seconds.toFixed(1).padStart(6)} s${megabytes ? `  ${megabytes.toFixed(0)} MB` : ''}`,
  );
  return seconds;
}

/** Gives our own peak of memory. The servers answer from this process, so it must not block. */
async function mirror(args, env) {
  const PEAK_FILE = join(tempDir(), 'peak');
  await run(process.execPath, ['--require', PEAK_MEMORY, CLI, 'ocm', 'mirror', ...args], {
    env: { ...env, PEAK_FILE },
  });
  return Number(readFileSync(PEAK_FILE, 'utf8')) / 1024;
}

async function fleetRunning([agent, ...images]) {
  const objects = [agent, ...images].map((image, index) => deployment(`d${index}`, image));
  const fleet = new TestFleet({ agent: { image: agent } }).module('all', '1.0.0', { objects }).cluster('one', ['all']);
  await fleet.deliver();
  return ['--source', fleet.source, '--out', fleet.out];
}

async function manyImages() {
  const { host } = await startRegistry();
  const paths = Array.from({ length: imageCount }, (_, index) => `images/i${index}:1`);
  for (const path of paths) await pushImage(`${host}/${path}`);
  const slowTarget = async () => withLatency((await startRegistry()).host, LATENCY_MILLISECONDS);
  const [from, theirs, ours] = [await withLatency(host, LATENCY_MILLISECONDS), await slowTarget(), await slowTarget()];
  const fleet = await fleetRunning(paths.map((path) => `${from}/${path}`));

  console.log(`${imageCount} images, ${LATENCY_MILLISECONDS} ms added to each request`);
  for (const round of ['to an empty registry', 'again']) {
    const loop = await report(`  a loop of crane copy, ${round}`, async () => {
      for (const path of paths) await run('crane', ['copy', `${from}/${path}`, `${theirs}/${path}`]);
    });
    const own = await report(`  ocm mirror, ${round}`, () => mirror([...fleet, '--to', ours]));
    console.log(`  ${(loop / own).toFixed(1)} times as fast`);
  }
}

async function largeLayer() {
  // These keep layers on disk.
  const registries = await Promise.all([0, 1, 2].map(() => startRegistry({ auth: true })));
  const auths = registries.map(({ host, username, password }) => [host, { auth: btoa(`${username}:${password}`) }]);
  const env = { DOCKER_CONFIG: writeFiles({ 'config.json': JSON.stringify({ auths: Object.fromEntries(auths) }) }) };
  const [from, direct, farSide] = registries.map(({ host }) => host);

  const [layer, archive] = ['layer.tar', 'fleet.tar'].map((name) => join(tempDir(), name));
  const header = Buffer.alloc(512);
  new Header({ path: 'random', type: 'File', mode: 0o644, size: layerMegabytes * 2 ** 20 }).encode(header);
  appendFileSync(layer, header);
  for (let written = 0; written < layerMegabytes; written++) appendFileSync(layer, randomBytes(2 ** 20));
  appendFileSync(layer, Buffer.alloc(1024));
  await run('crane', ['append', '--oci-empty-base', '-f', layer, '-t', `${from}/large:1`], { env });
  truncateSync(layer);
  const fleet = await fleetRunning([`${from}/large:1`]);

  console.log(`One layer of ${layerMegabytes} MB`);
  await report('  registry to registry', () => mirror([...fleet, '--to', direct], env));
  await report('  registry to archive', () => mirror([...fleet, '--to', archive], env));
  await report('  archive to registry', () => mirror([archive, '--to', farSide], env));
}

try {
  console.log(`Load average ${loadavg()[0].toFixed(1)}`);
  await manyImages();
  await largeLayer();
} finally {
  await cleanUp();
}
