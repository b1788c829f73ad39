// Rewrites every generated file. A test fails while one is stale.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildIfStale, install, root, step } from './steps.mjs'

install(root)
buildIfStale()
const { GENERATED_FILES } = await import('./generators/generated-files.mjs')
for (const [file, make] of Object.entries(GENERATED_FILES)) writeFileSync(join(root, file), await make())
for (const script of ['schema', 'charts']) step('npm', ['run', '--silent', script])
