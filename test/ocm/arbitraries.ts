import fc from 'fast-check';

const segment = fc.oneof(
  fc.constantFrom('a', 'manager', 'raw-manifest', 'a.b'),
  fc.stringMatching(/^[a-z0-9]{1,4}((\.|_|__|--?)[a-z0-9]{1,3})?$/),
);
const tag = fc.oneof(
  fc.constantFrom('1.2.3', 'v1.2.3-rc.01', '24.04', '_', '1..2'),
  fc.stringMatching(/^[A-Za-z0-9_][A-Za-z0-9_.-]{0,12}$/),
);
const maybe = (arbitrary, format) => fc.oneof(fc.constant(''), arbitrary.map(format));

export const images = fc
  .tuple(
    fc.constantFrom('', 'a.io/', 'b.io:5000/', 'localhost/', 'docker.io/', '[::1]:5000/'),
    fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join('/')),
    maybe(tag, (text) => `:${text}`),
    maybe(fc.stringMatching(/^[0-9a-f]{64}$/), (hex) => `@sha256:${hex}`),
  )
  .map((parts) => parts.join(''));
