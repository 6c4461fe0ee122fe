import { type Command, Option } from 'commander';
import { examples } from '../options.js';
import { print } from '../terminal.js';

const NORMALISATIONS = ['v3', 'v4alpha1', 'v2', 'v1'].map((version) => `jsonNormalisation/${version}`);

interface Options {
  key: string;
  cert?: string;
  signature: string;
  normalisation: string;
  overwrite?: boolean;
}

export function register(parent: Command): void {
  parent
    .command('sign')
    .description('Sign components where they are')
    .argument('<component>', 'an archive, a descriptor file, or REPOSITORY//NAME:VERSION')
    .requiredOption('--key <file>', 'an RSA private key in PEM form')
    .option('--cert <file>', "the key's certificate, then those of its issuers")
    .option('--signature <name>', "the signature's name", 'default')
    .addOption(
      new Option('--normalisation <algorithm>', 'how the descriptor is hashed')
        .choices(NORMALISATIONS)
        .default(NORMALISATIONS[0]),
    )
    .option('--overwrite', 'replace another signature of that name')
    .addHelpText(
      'after',
      examples(
        'ocm sign components.ctf --key release.key',
        'ocm sign registry.example.com/kyma//kyma-project.io/kcp/broker:1.2.0 --key release.key --cert chain.pem',
      ),
    )
    .action(async (address: string, { key, cert, signature: name, normalisation, overwrite = false }: Options) => {
      const { readKeyFile } = await import('../key-file.js');
      const { readCertificates, readPrivateKey } = await import('../../ocm/signing/pem.js');
      const { signComponents } = await import('../../ocm/signing/sign.js');
      const chain = cert === undefined ? [] : readCertificates(readKeyFile(cert));
      const signer = { name, normalisation, chain, key: readPrivateKey(readKeyFile(key)) };
      for (const { component, signature } of await signComponents(address, signer, overwrite)) {
        print(`Signed ${component} as "${name}": sha256:${signature.digest.value}`);
      }
    });
}
