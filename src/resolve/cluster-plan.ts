import type { Cluster } from '../model/cluster.js';
import { formatProblem, type Problem } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import type { Expectation } from '../record/expectation.js';
import type { Decision } from './decision.js';

/** What the previous output says about one cluster. */
export interface ClusterMemory {
  /** Its name then, which a rename makes differ from its name now. */
  name: string;
  expectation: Expectation;
  /** The source commit of its last clean render. */
  commit?: string;
}

/** A cluster that is rendered afresh. */
export interface RenderPlan {
  action: 'render';
  name: string;
  cluster: Cluster;
  memory?: ClusterMemory;
  decisions: Decision[];
  paused?: true;
}

/** A cluster that keeps its last good output. At most the notice in its Kyma CR changes. */
export interface KeepPlan extends Pick<Expectation, 'notice' | 'paused'> {
  action: 'keep';
  name: string;
  cluster?: Cluster;
  memory?: ClusterMemory;
  problems: Problem[];
}

export type ClusterPlan = RenderPlan | KeepPlan;

const MOST_IN_NOTICE = 5;

export function failed(
  { name, cluster, memory }: Pick<KeepPlan, 'name' | 'cluster' | 'memory'>,
  problems: Problem[],
): KeepPlan {
  const message = redactUrls(problems.slice(0, MOST_IN_NOTICE).map(formatProblem).join('\n'));
  return {
    action: 'keep',
    name,
    cluster,
    memory,
    problems,
    notice: { state: 'Error', message },
    paused: memory?.expectation.paused,
  };
}

export function isRendered(plan: ClusterPlan): plan is RenderPlan {
  return plan.action === 'render';
}
