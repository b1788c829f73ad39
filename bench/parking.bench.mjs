// What parking saves with the four real agent CLIs.
import { withEngines } from './support/with-engines.mjs'

await withEngines('bench/support/park-engines.mjs')
