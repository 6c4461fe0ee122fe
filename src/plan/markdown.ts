const PLAIN_WORD = /^[("']*[\p{L}\p{N}](?:[-\p{L}\p{N}.'/]|(?<=\d):\d)*[)"',.;:?…]*$|^[→…]$/u;
// Between spaces, since two spans that touch would run into one.
const COMMAND_OR_WORD = /(?<!\S)`([^`\n]+)`([.,;:]?)(?!\S)|\S+/g;

/**
 * Text that stays text, on one line. A word that Markdown could read as anything else becomes code, in which GitHub
 * and GitLab also make no mention, issue link or emoji.
 */
export function inline(text: string): string {
  return text
    .replace(COMMAND_OR_WORD, (word: string, command: string | undefined, punctuation: string) => {
      if (command !== undefined) return code(command) + punctuation;
      return PLAIN_WORD.test(word) && !word.includes('www.') ? word : code(word);
    })
    .replace(/\s+/g, ' ');
}

function code(text: string): string {
  const ticks = fenceFor(text, 1);
  return ticks.length === 1 ? ticks + text + ticks : `${ticks} ${text} ${ticks}`;
}

export function fenced(language: string, lines: readonly string[]): string {
  const text = lines.join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}
