// What a wait on a condition costs, and how soon it ends, with the real `gh` against the tests' mock of GitHub.
import { withEngines } from './support/with-engines.mjs'

await withEngines('bench/support/wait-on-conditions.mjs')
