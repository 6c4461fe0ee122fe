import { fail } from '../../problem/problem.js';
import { LAST_APPLIED } from '../../record/names.js';
import { isRecord } from '../../record/object.js';
import type { Path } from '../../yaml/origin.js';
import { MAX_DEPTH } from '../../yaml/syntax.js';

const SECRET_NAME =
  /pass(?:word|wd|phrase|code)|(?:^|[-_.])(?:pass|pwd|pw|auth)$|secret|token|credential|bearer|authorization|kubeconfig|dockerconfig|connection.?string|(?:api|access|account|private|license|signing|encryption|client|auth|tls|ssh).?key/i;
// These say where a credential is, or how it is used.
const REFERENCE_NAME =
  /(?:name|namespace|ref|reference|path|file|url|uri|endpoint|type|ttl|expiry|audience|policy|mode)s?$|^existing|pull.?secrets?$/i;
const ADDRESS_KEYS = new Set(['apiVersion', 'kind', 'group', 'enabled']);

const SWITCH = /^(?:|true|false|enabled|disabled)$/i;
const SECRET_VALUE = new RegExp(
  [
    '-----BEGIN [A-Z ]{0,30}PRIVATE KEY',
    // The same in base64, and a JSON web token.
    'LS0tLS1CRUdJTi[A-Za-z0-9+/]{0,16}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)',
    '\\beyJ[\\w-]{8,4000}\\.eyJ[\\w-]{8}',
    '\\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk_live_|AIza|ya29\\.)[\\w-]{16}',
    '\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b',
    '\\b(?:Bearer|Basic) [\\w.~+/=-]{16}',
    'hooks\\.slack\\.com/services/',
  ].join('|'),
);
// Such as a flag, a connection string, or a line of an embedded file.
const ASSIGNMENT = /([\w.-]{1,64})["']? ?(?:=|: |:")\s{0,4}["']?[^\s"']/g;
const URL_IN_TEXT = /\b[a-z][a-z0-9+.-]{1,20}:\/\/[^\s"']+/gi;
// Any other parameter may be a signature or a token, whatever it is called.
const HARMLESS_PARAMETER = /^(?:ref|raw|inline|version|tag|at|path|format|sslmode)(?:=|$)/;

/** A copy without what looks like a credential. `found` is told where each one was. */
export function withoutCredentials<T>(value: T, found: (path: Path) => void): T {
  const clean = (node: unknown, path: Path, isSecret: boolean): unknown => {
    if (path.length > MAX_DEPTH) fail('too-deep', `An object is nested deeper than ${MAX_DEPTH} levels. Flatten it.`);
    if (Array.isArray(node)) {
      // As in `args: [--password, x]`.
      const followsFlag = (index: number): boolean =>
        typeof node[index - 1] === 'string' &&
        /^-[^=]*$/.test(node[index - 1] as string) &&
        namesSecret(node[index - 1] as string);
      return node
        .map((item, index) => clean(item, [...path, index], isSecret || followsFlag(index)))
        .filter((item) => item !== undefined);
    }
    if (isRecord(node)) {
      const fields = Object.entries(node).map(([key, field]) => {
        const isSecretData = node.kind === 'Secret' && (key === 'data' || key === 'stringData');
        return [
          key,
          isSecretData ? void found([...path, key]) : clean(field, [...path, key], holdsSecret(node, key, isSecret)),
        ];
      });
      return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
    }
    const isValue =
      typeof node === 'string'
        ? !SWITCH.test(node)
        : typeof node === 'number' && /pass|pin$/i.test(String(path.at(-1)));
    const kept = isSecret && isValue ? undefined : typeof node === 'string' ? cleanText(node) : node;
    if (kept !== node) found(path);
    return kept;
  };
  return clean(value, [], false) as T;
}

function holdsSecret(parent: Record<string, unknown>, key: string, isInSecret: boolean): boolean {
  if (key === LAST_APPLIED) return true;
  const { name } = parent;
  if (key === 'value' && typeof name === 'string' && namesSecret(name)) return true;
  if (!isInSecret) return namesSecret(key);
  return (
    /^user/i.test(key) || !(REFERENCE_NAME.test(key) || ADDRESS_KEYS.has(key) || (key === 'key' && name !== undefined))
  );
}

function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !REFERENCE_NAME.test(name);
}

function cleanText(text: string): string | undefined {
  const kept = text.replace(URL_IN_TEXT, cleanUrl).replace(/^(?!mailto:)[^\s:@/]+:[^\s@/]+@(?!sha\d)/, '');
  const assignsSecret = [...kept.matchAll(ASSIGNMENT)].some(([, name = '']) => namesSecret(name));
  return assignsSecret || SECRET_VALUE.test(kept) ? undefined : kept;
}

function cleanUrl(url: string): string {
  const [, address = '', query, fragment = ''] = /^([^?#]*)(?:\?([^#]*))?(#.*)?$/.exec(withoutUser(url)) ?? [];
  const parameters = query?.split('&').filter((parameter) => HARMLESS_PARAMETER.test(parameter)) ?? [];
  return address + (parameters.length > 0 ? `?${parameters.join('&')}` : '') + (fragment.includes('=') ? '' : fragment);
}

// A password may hold any character, but an @ in a path is common too, as before a digest.
function withoutUser(url: string): string {
  if (url.startsWith('ssh://git@')) return url;
  return url.replace(/^([^:]+:\/\/)(?:[^/]*@|[^/:]*:(?!\d+\/)[^@]*@)/, '$1');
}
