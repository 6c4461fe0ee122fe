import type { State } from '../../record/status.js';

/** A state with its reason. */
export interface Finding {
  state: State;
  message?: string;
}

const BY_SEVERITY: State[] = ['Error', 'Warning', 'Deleting', 'Processing', 'Ready', 'Unmanaged'];
const MOST_MESSAGES = 3;

export const READY: Finding = { state: 'Ready' };

export function processing(message: string): Finding {
  return { state: 'Processing', message };
}

/** The worst state, with the first few reasons for it. */
export function worstOf(findings: readonly Finding[]): Finding {
  const state = BY_SEVERITY.find((candidate) => findings.some((finding) => finding.state === candidate)) ?? 'Ready';
  const messages = findings.flatMap((finding) => (finding.state === state && finding.message) || []);
  return { state, ...(messages.length > 0 && { message: messages.slice(0, MOST_MESSAGES).join(' ') }) };
}

/** Stops the work on a module for now. The message goes into its status, and the work is tried again. */
export class Waiting extends Error {
  constructor(
    message: string,
    readonly state: State = 'Processing',
  ) {
    super(message);
  }
}
