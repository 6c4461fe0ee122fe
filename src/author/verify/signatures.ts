import { textAt } from '../../record/fields.js';
import { tryTool } from '../../tool/run.js';
import { failed, notRun, passed, type Verdict } from './result.js';
import type { Signer } from './signers.js';

const TIMEOUT_SECONDS = 120;
// Cosign also accepts any attestation by the key, such as an SBOM, which approves nothing.
const SIGNATURE_TYPES = ['https://sigstore.dev/cosign/sign/v1', 'cosign container image signature'];
// Where an image has a bundle, cosign looks at no signature of the older format unless told to.
const FORMATS = ['--new-bundle-format=true', '--new-bundle-format=false'];
const ANSWERED_NO = /^(?:no signatures found|no matching (?:signatures|attestations)|image tag not found)/;

export interface SignatureVerdict extends Verdict {
  /** Of the image that is signed. */
  digest?: string;
}

/** Asks only the image's registry: trust comes from the fleet's own keys, not from a transparency log. */
export async function checkSignature(image: string, signers: readonly Signer[]): Promise<SignatureVerdict> {
  if (signers.length === 0)
    return notRun('No signer is approved. List verify.keys or verify.authorities in the settings.');
  const refusals = new Set<string>();
  for (const args of FORMATS.flatMap((format) => signers.map((signer) => [format, ...signer]))) {
    const { ok, stdout, stderr } = await tryTool(
      'cosign',
      ['verify', '--insecure-ignore-tlog', '--output=json', ...args, '--', image],
      { timeoutSeconds: TIMEOUT_SECONDS },
    );
    const digest = ok ? signedDigest(stdout.toString()) : undefined;
    if (digest) return { ...passed(), digest };
    const reason = ok ? 'only an attestation was found' : (/^Error: (.*)/m.exec(stderr)?.[1] ?? stderr);
    if (!ok && !ANSWERED_NO.test(reason)) return notRun(`cosign could not check ${image}: ${reason}`);
    refusals.add(reason);
  }
  const reasons = [...refusals].filter((reason) => refusals.size === 1 || reason !== 'no signatures found');
  return failed(`${image} is not signed by an approved key or CA. Sign it with one. (cosign: ${reasons.join('; ')})`);
}

function signedDigest(output: string): string | undefined {
  const signature = (JSON.parse(output) as unknown[]).find((claim) =>
    SIGNATURE_TYPES.includes(textAt(claim, 'critical', 'type') ?? ''),
  );
  return textAt(signature, 'critical', 'image', 'docker-manifest-digest');
}
