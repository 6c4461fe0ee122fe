import { InvalidArgumentError, Option } from 'commander';

/** An option that may be repeated. It gives a list, or undefined if it is not used. */
export function listOption(flags: string, description: string, check?: (value: string) => void): Option {
  return new Option(flags, `${description}; may be repeated`).argParser((value, earlier: string[] = []) => {
    check?.(value);
    return [...earlier, value];
  });
}

export function matching(pattern: RegExp, hint: string): (value: string) => string {
  return (value) => {
    if (!pattern.test(value)) throw new InvalidArgumentError(hint);
    return value;
  };
}

export function moduleVersionOption(description: string): Option {
  return new Option('--module-version <version>', description).argParser(
    matching(/^v?\d+\.\d+\.\d+(?:[-+][-+.\w]+)?$/, 'Give a semantic version, such as 1.10.0.'),
  );
}
