// What one output commit costs a real engine, by fleet size. Linux only.
// Usage: npm run bench:engines -- [--engine flux] [--topology hub] [SIZE...]
import { readFileSync } from 'node:fs';
import { register } from 'node:module';
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { CHANNELS, clusterName, generateFleet, kyma, writeChannels, writeFile } from './fleet.js';

register('../test/support/typescript-hooks.js', import.meta.url);
const { argo } = await import('../test/engines/argo.js');
const { flux } = await import('../test/engines/flux.js');
const { startRig } = await import('../test/engines/rig.js');
const { cleanUp } = await import('../test/support/cleanup.js');
const { lacking } = await import('../test/support/optional.js');
const { run } = await import('../test/support/process.js');
const { provideTools } = await import('../test/support/tools.js');

const TICKS_PER_SECOND = 100;
const ROUNDS = 3;

const statFields = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
/** With the children that it has waited for, such as git. */
const cpuSeconds = (pid) => sum(statFields(pid).slice(11, 15)) / TICKS_PER_SECOND;
const childSeconds = () => sum(statFields('self').slice(13, 15)) / TICKS_PER_SECOND;
const peakMegabytes = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** The cost of a step, from its start until every sync object has applied the tip of the branch. */
async function cost(rig, syncObjects, step) {
  const pids = rig.processes().map(({ pid }) => pid);
  const counters = () => ({
    'fetched KB': rig.gitServer.bytesSent() / 1000,
    'wall s': performance.now() / 1000,
    'engine CPU s': sum(pids.map(cpuSeconds)),
    'git server CPU s': childSeconds(),
  });
  const before = counters();
  await step();
  await rig.synced(syncObjects);
  const spent = Object.entries(counters()).map(([key, value]) => [key, value - before[key]]);
  return { ...Object.fromEntries(spent), 'engine peak MB': sum(pids.map(peakMegabytes)), load: loadavg()[0] };
}

function medians(samples) {
  const median = (key) => samples.map((sample) => sample[key]).sort((a, b) => a - b)[samples.length >> 1];
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, Number(median(key).toFixed(2))]));
}

/** The engine serves only the first cluster, also where it is a hub. */
async function measure(engine, topology, size) {
  const rig = await startRig(engine, topology);
  const { source } = rig.fleet;
  const served = clusterName(0);
  const groups = [{ selector: { matchLabels: { 'kyma-gitops/cluster': served } }, hub: 'measured' }];
  generateFleet(source, size, { ...rig.settings, groups });
  if (topology === 'hub') await engine.addSpoke(rig.host, served, rig.cluster);
  const { modules } = kyma(0).spec;
  const syncObjects = modules.length + (topology === 'hub' ? 4 : 3);

  async function publish() {
    await rig.push();
    // Git hosts keep their repositories packed.
    await run('git', ['repack', '-adq'], { cwd: rig.repository.folder });
  }

  async function commits(edit) {
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) {
      edit(round);
      await publish();
      samples.push(await cost(rig, syncObjects, () => engine.notify(rig.host)));
    }
    return samples;
  }

  await publish();
  const results = {
    bootstrap: [await cost(rig, syncObjects, () => rig.bootstrap(served))],
    'another cluster changes': await commits((round) => {
      const other = kyma(1);
      other.metadata.labels.round = `r${round}`;
      writeFile(source, `clusters/${clusterName(1)}.yaml`, other);
    }),
    'a channel moves': await commits((round) =>
      writeChannels(source, modules[round].name, { ...CHANNELS, regular: CHANNELS.fast }),
    ),
  };
  return Object.fromEntries(Object.entries(results).map(([commit, samples]) => [commit, medians(samples)]));
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { engine: { type: 'string' }, topology: { type: 'string', default: 'per-cluster' } },
});
const sizes = positionals.length > 0 ? positionals.map(Number) : [10, 500, 5000];
const engines = [flux, argo].filter(({ name }) => name === (values.engine ?? name));

provideTools();
const missing = engines.flatMap(({ needs }) => needs.map(lacking).filter(Boolean));
if (missing.length > 0) {
  console.error(`This benchmark needs ${missing.join(', ')}.`);
  process.exit(1);
}
for (const engine of engines) {
  for (const size of sizes) {
    console.log(`${engine.name}, ${values.topology}, ${size} clusters`);
    console.table(await measure(engine, values.topology, size).finally(cleanUp));
  }
}
