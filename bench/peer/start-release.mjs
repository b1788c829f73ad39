import { fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { endTurns, SESSIONS } from '../support/end-turns.mjs'

export const RELEASE = '3d0d70b'

/** The folder of the release's build. Undefined without the git history. */
export async function buildRelease() {
  const { runnerImport } = await import('vite')
  const { module } = await runnerImport(fileURLToPath(new URL('../../test/support/released-bide.ts', import.meta.url)))
  if (module.hasCommit(RELEASE)) return module.buildRelease(RELEASE)
  console.log(`Commit ${RELEASE} is missing, so that comparison is skipped.`)
}

/** The release with as many held sessions, in a process of its own. */
export async function startRelease() {
  const dist = await buildRelease()
  if (!dist) return undefined
  const child = fork(fileURLToPath(import.meta.url), [dist])
  const exited = once(child, 'exit').then(() => Promise.reject(new Error('The release has exited.')))
  const answer = async () => (await Promise.race([once(child, 'message'), exited]))[0]
  await answer()
  return {
    name: `release ${RELEASE}`,
    endTurns: (status, reply) => (child.send([status, reply]), answer()),
    close: () => child.disconnect(),
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  process.once('disconnect', () => process.exit())
  const { openRig } = await import(pathToFileURL(`${process.argv[2]}/../bench/support/open-rig.mjs`))
  const rig = await openRig()
  const agents = await rig.hold(SESSIONS)
  process.on('message', async (round) => process.send(await endTurns(rig, agents, ...round)))
  process.send('ready')
}
