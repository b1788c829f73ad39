import { tool } from './steps.mjs'

for (const project of ['.', 'inspector']) tool('tsc', ['-p', project, '--noEmit'])
