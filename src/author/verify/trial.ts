import { describeObject } from '../../record/object.js';
import { isVolume, type ModuleRecord, type ObjectAddress } from '../../record/record.js';
import type { Release } from './release.js';
import { detailsOf, failed, notRun, passed, type Verdict } from './result.js';
import { requireAbsent } from './throwaway.js';
import { HOUSEKEEPING_SECONDS, type TrialCluster } from './trial-cluster.js';
import { type Step, TrialFleet } from './trial-fleet.js';

const CLAIMS = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', plural: 'persistentvolumeclaims' };

/** Installs a release, on top of its predecessor if one is given, and then removes it again. Throws if it cannot begin. */
export function runTrial(cluster: TrialCluster, seconds: number, release: Release, before?: Release): Promise<Verdict> {
  return TrialFleet.use((fleet) => new Trial(cluster, fleet, seconds).run(release, before));
}

class Trial {
  private readonly records: ModuleRecord[] = [];
  private readonly housekeepingSeconds: number;

  constructor(
    private readonly cluster: TrialCluster,
    private readonly fleet: TrialFleet,
    private readonly seconds: number,
  ) {
    this.housekeepingSeconds = Math.max(seconds, HOUSEKEEPING_SECONDS);
  }

  async run(release: Release, before?: Release): Promise<Verdict> {
    // Both at the start: the upgrade may take over what the earlier version's operator makes.
    for (const one of [release, ...(before ? [before] : [])]) {
      const { objects, moduleCRs } = recordOf(await TrialFleet.use((fleet) => fleet.render(one)));
      await requireAbsent(this.cluster.client, [...objects, ...moduleCRs]);
    }
    const claims = new Set((await this.cluster.client.list(CLAIMS)).map(({ metadata }) => metadata.uid));
    const verdict = before ? await this.upgrade(before, release) : await this.install(release);
    if (this.records.length === 0) return verdict;
    const leftovers = await this.remove(release, claims).then(() => [], detailsOf);
    const notes = leftovers.map((detail) => `The module could not be removed from the cluster afterwards. ${detail}`);
    return { ...verdict, details: [...verdict.details, ...notes] };
  }

  private async upgrade(before: Release, release: Release): Promise<Verdict> {
    const { version } = before.template;
    const start = await this.install(before);
    if (start.outcome !== 'passed')
      return notRun(`${version}, which it upgrades from, does not install.`, ...start.details);
    const { outcome, details } = await this.install(release);
    if (outcome === 'passed') return passed(`It upgrades from ${version}.`);
    return { outcome, details: details.map((detail) => `From ${version}: ${detail}`) };
  }

  private async install(release: Release): Promise<Verdict> {
    let blame = failed;
    try {
      const step = await this.fleet.render(release);
      blame = notRun;
      await this.cluster.prepare(step, this.housekeepingSeconds);
      this.records.push(recordOf(step));
      blame = failed;
      await this.cluster.reach(step, this.seconds);
      return passed();
    } catch (error) {
      return blame(...detailsOf(error));
    }
  }

  private async remove(release: Release, earlierClaims: ReadonlySet<string>): Promise<void> {
    const { cluster, housekeepingSeconds } = this;
    await cluster.reach(await this.fleet.render(release, 'remove'), housekeepingSeconds);
    await cluster.until(housekeepingSeconds, async () => {
      const volumes = await this.volumes(earlierClaims);
      for (const { address, uid } of volumes) await cluster.client.delete(address, uid);
      return volumes[0] && `${describeObject(volumes[0].address)} is still there.`;
    });
  }

  /** The agent spares these, but the next trial must not start on this one's data. */
  private async volumes(earlierClaims: ReadonlySet<string>): Promise<{ address: ObjectAddress; uid: string }[]> {
    const { client } = this.cluster;
    const prefixes = this.records.flatMap(({ claimPrefixes }) => claimPrefixes);
    const ofStatefulSets = (await client.list(CLAIMS, { metadataOnly: true }))
      .filter(({ metadata }) => !earlierClaims.has(metadata.uid))
      .map(({ metadata: { namespace, name } }) => ({ ...CLAIMS, namespace, name }))
      .filter(({ namespace, name }) => prefixes.some((prefix) => `${namespace}/${name}`.startsWith(prefix)));
    const addresses = [...this.records.flatMap(({ objects }) => objects.filter(isVolume)), ...ofStatefulSets];
    const found = await Promise.all(addresses.map(async (address) => ({ address, live: await client.get(address) })));
    return found.flatMap(({ address, live }) => (live ? { address, uid: live.metadata.uid } : []));
  }
}

function recordOf({ revision }: Step): ModuleRecord {
  if (!revision?.built) throw new Error('The trial built no revision');
  return revision.built.record;
}
