import assert from 'node:assert/strict';
import { bootstrap } from '../../src/fleet/bootstrap.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { TestFleet } from '../support/fleet.js';
import { startGitServer } from '../support/git-server.js';
import { type Engine, PATIENCE } from './engine.js';

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** A fleet, the git server that holds its output, an engine, and the cluster that the engine serves. */
export async function startRig(engine: Engine, topology: 'per-cluster' | 'hub') {
  const gitServer = await startGitServer();
  const repository = await gitServer.createRepository('fleet');
  const settings = { engine: engine.name, topology, output: { url: repository.url, path: 'fleet' } };
  const fleet = new TestFleet(settings);

  const cluster = await startCluster({ controllers: true });
  const host: Cluster = topology === 'hub' ? await startCluster({ controllers: true }) : cluster;
  await engine.install(host);
  let processes = await engine.start(host);

  /** The tip of the output branch. */
  const tip = () => fleet.git('--git-dir', repository.folder, 'rev-parse', 'rendered');

  /** Waits until this many sync objects exist, and each has applied the tip. */
  async function synced(count: number) {
    const commit = tip();
    await eventually(async () => {
      const syncs = await engine.syncs(host);
      const behind = syncs.filter((sync) => sync.commit !== commit);
      assert.deepEqual(behind, []);
      assert.equal(syncs.length, count);
    }, PATIENCE);
  }

  return {
    fleet,
    settings,
    gitServer,
    repository,
    cluster,
    /** Where the engine runs. */
    host,
    synced,
    /** Commits the source, renders it and pushes the output. */
    push: () => fleet.deliver({ push: true }),
    bootstrap: async (name: string) => host.apply(await bootstrap(name, fleet)),
    /** Runs a step during which the engine is down. */
    async offline(step: () => Promise<unknown>) {
      await Promise.all(processes.map((process) => process.stop()));
      await step();
      processes = await engine.start(host);
    },
    processes: () => processes,
  };
}
