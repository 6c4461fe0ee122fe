import { type Logger, pino } from 'pino';

export interface LogOptions {
  logLevel?: 'debug' | 'info' | 'warn' | 'error' | 'silent';
  logFormat?: 'json' | 'text';
}

/** One line for each entry, on stderr. */
export function createLog({ logLevel = 'silent', logFormat = 'json' }: LogOptions): Logger {
  return pino(
    {
      level: logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: (line) => void process.stderr.write(logFormat === 'json' ? line : asText(line)) },
  );
}

function asText(line: string): string {
  const { time, level = '', msg, ...fields } = JSON.parse(line) as Record<string, string>;
  const details = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  // Messages quote what operators write, which must not forge a line or steer the terminal.
  return `${[time, level.toUpperCase(), msg, ...details].join(' ').replace(/\p{Cc}/gu, ' ')}\n`;
}
