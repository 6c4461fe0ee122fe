import { render } from 'kyma-gitops';

const [source, out] = process.argv.slice(2);
const { errors } = await render({ source, out });
if (errors.length > 0) throw new Error(errors[0].message);
