import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { fail } from '../../problem/problem.js';
import { count } from '../../problem/wording.js';
import { describeObject } from '../../record/object.js';
import { addClusterOptions, type ClusterOptions } from '../cluster-options.js';
import { examples } from '../options.js';
import { printTable, progressLines, reportProblems, tell } from '../terminal.js';

interface PurgeOptions extends ClusterOptions {
  all?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

export function register(parent: Command): void {
  const command = parent
    .command('purge')
    .description("Delete the objects that block a module's removal, with your own credentials")
    .argument('[module]', 'a module that git has removed')
    .option('--all', 'every managed module, removed or not, for a cluster that is being deprovisioned')
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'only list what would be deleted');
  addClusterOptions(command)
    .addHelpText(
      'after',
      examples('module purge event-bus --context prod-eu', 'module purge --all --yes --context old-cluster'),
    )
    .action(async (module: string | undefined, options: PurgeOptions) => {
      if ((module === undefined) === !options.all) command.error('error: name one module, or give --all.');
      const [{ KubeClient }, { planPurge, purge }] = await Promise.all([
        import('../../kube/client.js'),
        import('../../agent/purge.js'),
      ]);
      const client = new KubeClient(options);
      const plan = await planPurge(client, options.kymaName, module);
      for (const { module, object } of plan.spared) {
        tell(
          `${describeObject(object)} blocks ${module}, but may belong to something else, so it stays. Delete it yourself, or exempt it in the settings.`,
        );
      }
      if (plan.doomed.length === 0) return tell('There is nothing to purge.');
      printTable(
        ['MODULE', 'KIND', 'NAMESPACE', 'NAME'],
        plan.doomed.map(({ module, object: { kind, namespace = '', name } }) => [module, kind, namespace, name]),
      );
      if (options.dryRun) return;
      const question = `Delete ${count(plan.doomed.length, 'object')} for good from cluster ${plan.cluster} (context ${client.context})?`;
      if (!options.yes && !(await confirmed(question)))
        fail('not-confirmed', 'Nothing was deleted. Answer "yes", or give --yes.');
      const problems = await purge(client, plan, progressLines());
      tell(
        `Deleted ${count(plan.doomed.length - problems.length, 'object')}. Any with finalizers go once their operator is done.`,
      );
      reportProblems(problems);
    });
}

async function confirmed(question: string): Promise<boolean> {
  tell(`${question} Type "yes" to go on.`);
  const lines = createInterface({ input: process.stdin });
  const first = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(String(first.value).trim());
}
