import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ListenAddress } from '../../agent/controller/endpoints.js';
import type { AgentOptions } from '../../agent/run.js';
import { addClusterOptions } from '../cluster-options.js';
import { examples } from '../options.js';

export function register(parent: Command): void {
  const command = parent
    .command('agent')
    .description('Report health to the Kyma CR, create default CRs, and carry out removals');
  addClusterOptions(command)
    .option('--listen <address>', 'serve probes and metrics on [HOST]:PORT', parseAddress)
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .addOption(new Option('--log-format <format>', 'the format of the log').choices(['json', 'text']).default('json'))
    .addOption(new Option('--identity <name>', 'the name in the lease (default: a unique one)').env('POD_NAME'))
    .option(
      '--lease-seconds <seconds>',
      'how long a standby waits for a dead leader (default: 15)',
      secondsBetween(3, 600),
    )
    .option(
      '--heartbeat-seconds <seconds>',
      'the longest time between status writes (default: 300)',
      secondsBetween(1, 300),
    )
    .addHelpText('after', examples('agent --context dev --log-format text', 'agent --listen 127.0.0.1:8080'))
    .action(async (options: Omit<AgentOptions, 'signal'>) => {
      const stopping = new AbortController();
      for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());
      const { runAgent } = await import('../../agent/run.js');
      await runAgent({ ...options, signal: stopping.signal });
    });
}

function parseAddress(text: string): ListenAddress {
  const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new InvalidArgumentError('Give an address such as :8080 or 127.0.0.1:8080.');
  return { host: host || undefined, port: Number(port) };
}

function secondsBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}
