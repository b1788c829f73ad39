import { text } from 'node:stream/consumers'
import { sendHook } from '../../features/attach/send-hook.js'

/** What an installed hook runs: `hook ENGINE --data DIR`. It never fails, since the agent would show or obey that. */
export async function hook([engine = '', ...flags]: string[]): Promise<void> {
  const dataDir = flags.includes('--data') ? flags[flags.indexOf('--data') + 1] : undefined
  if (process.env['BIDE_SESSION'] || !dataDir) return
  try {
    process.stdout.write(await sendHook(dataDir, engine, await text(process.stdin)))
  } catch (error) {
    if (process.env['BIDE_DEBUG']) console.error(error)
  }
}
