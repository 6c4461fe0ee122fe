import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { KymaStatus } from '../../model/kyma-schema.js';
import { CLUSTER_KEY } from '../../record/names.js';
import { STATES } from '../../record/status.js';
import type { Observation } from './observation.js';

const KYMA_LABELS = ['kyma_name', 'state', 'shoot', 'instance_id'];

/** The `lifecycle_mgr_` gauges have lifecycle-manager's names and labels, so that its dashboards keep working. */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];
  /** Refilled from each status, so that a removed module leaves no series. */
  private readonly ofStatus: Gauge[] = [];

  private readonly kymaState = this.statusGauge(
    'lifecycle_mgr_kyma_state',
    '1 for the state of the Kyma CR.',
    KYMA_LABELS,
  );
  private readonly moduleState = this.statusGauge('lifecycle_mgr_module_state', '1 for the state of each module.', [
    ...KYMA_LABELS,
    'module_name',
  ]);
  private readonly mandatoryModules = this.statusGauge(
    'lifecycle_mgr_mandatory_modules',
    'The number of mandatory modules.',
    [],
  );
  private readonly mandatoryState = this.statusGauge(
    'lifecycle_mgr_mandatory_module_state',
    '1 for the state of each mandatory module.',
    ['module_name', 'kyma_name', 'state'],
  );
  private readonly moduleInfo = this.statusGauge('kyma_gitops_module_info', '1 for the revision that is applied.', [
    'module_name',
    'version',
    'revision',
  ]);
  private readonly blockers = this.statusGauge('kyma_gitops_removal_blockers', 'Objects that block a removal.', [
    'module_name',
  ]);

  private readonly leader = new Gauge({
    name: 'kyma_gitops_leader',
    help: '1 while this agent holds the lease.',
    registers: this.registers,
  });
  private readonly watches = new Gauge({
    name: 'kyma_gitops_watches',
    help: 'Open watches.',
    registers: this.registers,
  });
  private readonly writes = new Counter({
    name: 'kyma_gitops_status_writes_total',
    help: 'Writes to the Kyma status.',
    registers: this.registers,
  });
  private readonly reconciles = new Counter({
    name: 'kyma_gitops_reconciles_total',
    help: 'Reconciles, by result.',
    labelNames: ['result'],
    registers: this.registers,
  });
  private readonly duration = new Histogram({
    name: 'kyma_gitops_reconcile_duration_seconds',
    help: 'The time that a reconcile takes.',
    registers: this.registers,
  });

  constructor() {
    new Gauge({
      name: 'process_resident_memory_bytes',
      help: 'Resident memory.',
      registers: this.registers,
      collect() {
        this.set(process.memoryUsage.rss());
      },
    });
    for (const result of ['success', 'error']) this.reconciles.inc({ result }, 0);
  }

  observed({ kyma: { metadata }, modules }: Observation, status: KymaStatus): void {
    this.clear();
    // Every cluster's CR has the same name, and dashboards tell clusters apart by this label.
    const kyma_name = metadata.annotations?.[CLUSTER_KEY] ?? metadata.name;
    const shoot = metadata.labels?.['kyma-project.io/shoot-name'] ?? '';
    const cluster = { kyma_name, shoot, instance_id: metadata.labels?.['kyma-project.io/instance-id'] ?? '' };
    const setState = (gauge: Gauge, labels: object, current: string | undefined): void => {
      for (const state of STATES) gauge.set({ ...labels, state }, Number(state === current));
    };
    setState(this.kymaState, cluster, status.state);
    for (const { name: module_name, expected, observed, blockers } of modules) {
      const state = status.modules?.find(({ name }) => name === module_name)?.state;
      if (!state) continue;
      if (expected?.chosenBy === 'mandate') {
        this.mandatoryModules.inc();
        setState(this.mandatoryState, { module_name, kyma_name }, state);
      }
      setState(this.moduleState, { ...cluster, module_name }, state);
      if (observed) this.moduleInfo.set({ module_name, version: observed.version, revision: observed.revision }, 1);
      if (blockers !== undefined) this.blockers.set({ module_name }, blockers);
    }
  }

  clear(): void {
    for (const gauge of this.ofStatus) gauge.reset();
  }

  leading(held: boolean): void {
    this.leader.set(Number(held));
    if (held) return;
    this.clear();
    this.watches.set(0);
  }

  reconciled(failed: boolean, seconds: number, watches: number): void {
    this.reconciles.inc({ result: failed ? 'error' : 'success' });
    this.duration.observe(seconds);
    this.watches.set(watches);
  }

  statusWritten(): void {
    this.writes.inc();
  }

  private statusGauge(name: string, help: string, labelNames: string[]): Gauge {
    const gauge = new Gauge({ name, help, labelNames, registers: this.registers });
    this.ofStatus.push(gauge);
    return gauge;
  }
}
