// npm run bench [-- --sizes 10,500,5000,50000 --runs 5 --no-commands]. Needs kustomize and helm on the PATH.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { commandCases } from './commands.js';
import { clusterName, generateFleet, writeSettings } from './fleet.js';
import { cli, freshPath, here, node, summarize } from './measure.js';
import { helmSeconds, kustomizeSeconds } from './per-cluster-tools.js';

const { values: options } = parseArgs({
  options: {
    sizes: { type: 'string', default: '10,500,5000' },
    runs: { type: 'string', default: '5' },
    'no-commands': { type: 'boolean', default: false },
  },
});
const BARE = 'Bare cdk8s program';

function renderCases(source) {
  const rendered = freshPath();
  cli(['render', source, '--out', rendered]);
  const full = (settings) => () => {
    writeSettings(source, settings);
    const result = cli(['render', source, '--out', freshPath()]);
    writeSettings(source);
    return result;
  };
  return {
    [BARE]: () => node([here('bare-cdk8s.js'), source, freshPath()]),
    'Only reading and writing the files': () => node([here('files-only.js'), source, freshPath()]),
    'render: Flux, per cluster': full({}),
    'render: Flux, hub': full({ topology: 'hub' }),
    'render: Argo CD, per cluster': full({ engine: 'argo' }),
    'render: Argo CD, hub': full({ engine: 'argo', topology: 'hub' }),
    'render() from the library': () => node([here('library.js'), source, freshPath()]),
    'render, nothing to change': () => cli(['render', source, '--out', rendered]),
    'render --cluster': () => cli(['render', source, '--out', rendered, '--cluster', clusterName(1)]),
  };
}

// Cases take turns, so that a slow spell of the machine falls on all alike.
function measure(cases) {
  const samples = new Map(Object.keys(cases).map((name) => [name, []]));
  for (let round = 1; round <= Number(options.runs); round++) {
    console.error(`  round ${round} of ${options.runs}`);
    for (const [name, once] of Object.entries(cases)) samples.get(name).push(once());
  }
  return [...samples].map(([name, list]) => ({ name, ...summarize(list) }));
}

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}; median of ${options.runs} runs`);
for (const size of options.sizes.split(',').map(Number)) {
  console.error(`${size} clusters`);
  const source = freshPath();
  generateFleet(source, size);
  const rows = [
    { name: '`kustomize build` per cluster, extrapolated', seconds: kustomizeSeconds(source) * size },
    { name: '`helm template` per cluster, extrapolated', seconds: helmSeconds(source) * size },
    ...measure(renderCases(source)),
    ...(options['no-commands'] ? [] : measure(commandCases(size))),
  ];
  const bare = rows.find(({ name }) => name === BARE).seconds;
  console.log(`\n| ${size} clusters | Seconds | Of bare cdk8s | Peak MB |\n| --- | --: | --: | --: |`);
  for (const { name, seconds, megabytes } of rows) {
    console.log(
      `| ${name} | ${seconds.toFixed(2)} | ${(seconds / bare).toFixed(2)} | ${megabytes ? megabytes.toFixed(0) : ''} |`,
    );
  }
}
