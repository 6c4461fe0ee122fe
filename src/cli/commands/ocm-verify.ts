import type { Command } from 'commander';
import { examples, nowOption } from '../options.js';
import { print, printable, tell } from '../terminal.js';

interface Options {
  key?: string[];
  ca?: string;
  subject?: string;
  allowExpired?: boolean;
  now?: Date;
  signature?: string;
  images?: boolean;
}

export function register(parent: Command): void {
  parent
    .command('verify')
    .description('Check that components are intact, and signed by someone you trust')
    .argument('<component>', 'an archive, a descriptor file, or REPOSITORY//NAME:VERSION')
    .option('--key <file>', 'a trusted RSA public key; repeat it for several', (file, all: string[] = []) => [
      ...all,
      file,
    ])
    .option('--ca <file>', 'the approved root certificates')
    .option('--subject <name>', "what the signer's certificate must name, such as CN=release,O=Example")
    .option('--allow-expired', 'accept certificates that have expired, as the ocm CLI does')
    .addOption(nowOption())
    .option('--signature <name>', 'only the signature of this name counts')
    .option('--images', 'compare images with their registries (the default for a component in a registry)')
    .option('--no-images', 'do not look images up')
    .addHelpText(
      'after',
      examples(
        'ocm verify component-descriptor.yaml --key release.pub',
        'ocm verify registry.example.com/kyma//kyma-project.io/kcp/broker:1.2.0 --ca root.pem --subject CN=release',
      ),
    )
    .action(async (address: string, options: Options, command: Command) => {
      const { key = [], ca, subject, allowExpired, now = new Date() } = options;
      if (key.length === 0 && ca === undefined) command.error('error: say whom you trust, with --key or --ca');
      if (subject !== undefined && ca === undefined) command.error('error: --subject needs --ca');
      const { readKeyFile } = await import('../key-file.js');
      const { readCertificates, readPublicKey } = await import('../../ocm/signing/pem.js');
      const { verifyComponents } = await import('../../ocm/signing/verify.js');
      const at = allowExpired ? undefined : now;
      const authorities = ca === undefined ? [] : [{ roots: readCertificates(readKeyFile(ca)), subject, at }];
      const trust = { keys: key.map(readKeyFile).map(readPublicKey), authorities };
      for (const { component, signature, unseen } of await verifyComponents(address, trust, options)) {
        print(printable(`Verified ${component} with the signature "${signature.name}".`));
        if (unseen.length > 0) tell(`Signed, but not compared with their content: ${unseen.join(', ')}.`);
      }
    });
}
