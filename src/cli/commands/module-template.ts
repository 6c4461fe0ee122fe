import type { Command } from 'commander';
import type { TemplateOptions } from '../../author/write-template.js';
import type { Signer } from '../../ocm/signing/signature.js';
import { listOption, matching, moduleVersionOption } from '../author-options.js';
import { examples } from '../options.js';
import { print, printable, reportWarnings, tell } from '../terminal.js';

type Options = TemplateOptions & { channel?: string[]; moduleVersion?: string; key?: string; cert?: string };

export function register(parent: Command): void {
  const channelName = matching(/^(?!none$)[a-z]{3,32}$/, 'Use 3 to 32 lower-case letters, other than "none".');
  parent
    .command('template')
    .description('Turn a modulectl config into a ModuleTemplate with its channels and OCM component')
    .argument('<config>', "the module's module-config.yaml")
    .requiredOption('--to <dir>', 'the folder for the files; a fleet stands for its modules/<name>')
    .addOption(listOption('--channel <name>', 'a channel that gets this version', channelName))
    .option('--per-channel', 'write one template for each channel, and no ModuleReleaseMeta')
    .addOption(moduleVersionOption("the version, in place of the config's"))
    .option('--archive <path>', 'also add the OCM component to this CTF archive, for `ocm push`')
    .option('--key <file>', 'sign the component with this RSA private key')
    .option('--cert <file>', "the key's certificate, then those of its issuers")
    .option('--overwrite', 'replace this version if it is there with other content')
    .addHelpText(
      'after',
      examples(
        'module template greeter/module-config.yaml --to fleet --channel fast',
        'module template module-config.yaml --to templates --channel fast --channel regular --per-channel',
      ),
    )
    .action(async (config: string, { channel, moduleVersion, key, cert, ...options }: Options, command: Command) => {
      if (cert !== undefined && key === undefined) command.error('error: --cert needs --key');
      const signer = key === undefined ? undefined : await readSigner(key, cert);
      const { writeTemplate } = await import('../../author/write-template.js');
      const result = await writeTemplate(config, { ...options, channels: channel, version: moduleVersion, signer });
      const { module, version, channels, written, warnings } = result;
      reportWarnings(warnings);
      print(printable(written.join('\n')));
      const where = channels.length > 0 ? `is in ${channels.join(' and ')}` : 'is written, and no channel is changed';
      tell(`${module} ${version} ${where}.`);
    });
}

async function readSigner(key: string, cert?: string): Promise<Signer> {
  const { readKeyFile } = await import('../key-file.js');
  const { readCertificates, readPrivateKey } = await import('../../ocm/signing/pem.js');
  const chain = cert === undefined ? [] : readCertificates(readKeyFile(cert));
  return { name: 'default', normalisation: 'jsonNormalisation/v3', chain, key: readPrivateKey(readKeyFile(key)) };
}
