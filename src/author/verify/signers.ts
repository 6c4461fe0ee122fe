import { createPublicKey, type X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SETTINGS_FILE } from '../../model/settings/settings.js';
import type { Source } from '../../model/source.js';
import { readCertificates } from '../../ocm/signing/pem.js';
import { fail, type Position } from '../../problem/problem.js';
import { readText, resolveLink, startOf } from '../../source/tree.js';
import { locate, type Path } from '../../yaml/origin.js';
import type { SourceText } from '../../yaml/syntax.js';

/** An approved key or CA, as the arguments that make `cosign verify` trust it and nothing else. */
export type Signer = string[];

/** Cosign gets copies in `scratch`: it would take a path from the settings for a URL or a KMS address. */
export function prepareSigners({ tree, settings }: Source, scratch: string): Signer[] {
  const { keys = [], authorities = [] } = settings.verify ?? {};
  const read = (link: string, ...path: Path): SourceText => {
    const position = (): Position => locate(settings.origin, 'verify', ...path);
    const file = resolveLink(tree, SETTINGS_FILE, link, position);
    return (
      readText(tree, file) ?? fail('no-file', `There is no file ${file}. Add it, or correct the path.`, position())
    );
  };
  const stored = (name: string, text: string): string => {
    writeFileSync(join(scratch, name), text);
    return join(scratch, name);
  };
  return [
    ...keys.map((link, index) => ['--key', stored(`key-${index}`, publicKeyIn(read(link, 'keys', index)))]),
    ...authorities.map(({ ca, identity }, index) => [
      '--trusted-root',
      stored(`root-${index}`, trustedRoot(readCertificates(read(ca, 'authorities', index, 'ca')))),
      `--certificate-identity=${identity}`,
      // Only Sigstore's own CA writes an OIDC issuer and a certificate timestamp.
      '--certificate-oidc-issuer-regexp=.*',
      '--insecure-ignore-sct',
    ]),
  ];
}

function publicKeyIn({ file, text }: SourceText): string {
  try {
    if (!text.includes('PRIVATE KEY')) return createPublicKey(text).export({ type: 'spki', format: 'pem' }).toString();
  } catch {
    // Refused below, in plainer words than OpenSSL's.
  }
  return fail('invalid-key', 'This is not a public key in PEM form. Give the .pub file of the pair.', startOf(file));
}

/** Sigstore's trusted root, which unlike --ca-roots serves both of cosign's signature formats. */
function trustedRoot(certificates: X509Certificate[]): string {
  const hasIssuer = (certificate: X509Certificate): boolean =>
    certificates.some((other) => other.subject !== certificate.subject && certificate.checkIssued(other));
  const intermediates = certificates.filter(hasIssuer);
  return JSON.stringify({
    mediaType: 'application/vnd.dev.sigstore.trustedroot+json;version=0.1',
    certificateAuthorities: certificates
      .filter((certificate) => !hasIssuer(certificate))
      .map((root) => ({
        certChain: { certificates: [...intermediates, root].map(({ raw }) => ({ rawBytes: raw.toString('base64') })) },
        validFor: { start: new Date(root.validFrom).toISOString() },
      })),
  });
}
