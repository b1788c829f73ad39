import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { EngineEvent } from '../../src/actors/contract/engine.js'
import type { ScriptedAgent } from '../../src/testing/index.js'
import type { ScriptedSite } from './scripted-site.js'

const MINUTE = 60_000

const tool = (id: string, name: string, summary: string): EngineEvent[] => [
  { type: 'tool.started', id, name, summary },
  { type: 'tool.ended', id, output: 'ok' },
]
const job = (description: string): EngineEvent => ({
  type: 'job.started',
  job: { id: description, description, kind: 'command' },
})
const waitingOn = (what: string): string => `Waiting on ${what} to finish — I'll continue once it completes.`

/** Fills a site with sessions in every kind of state, and gives the id of one with a long story. */
export async function busyDay(site: ScriptedSite): Promise<string> {
  const start = async (name: string, folder: string, prompt: string, costUsd: number): Promise<ScriptedAgent> => {
    const cwd = join(site.dataDir, folder)
    mkdirSync(cwd, { recursive: true })
    const agent = await site.start(name, { cwd, prompt, settings: { autoNudgeEnabled: true } })
    await agent.emit({ type: 'usage', costUsd, tokens: Math.round(costUsd * 61_000) })
    await site.clock.advance(37_000)
    return agent
  }
  const release = await start(
    'release-4.2',
    'shop-api',
    'Cut the 4.2 release. Run the whole suite first, and tag it if it is green.',
    1.84,
  )
  await release.emit(
    { type: 'text', text: 'I will bump the version, then start the suite in the background.' },
    ...tool('1', 'Edit', 'package.json'),
    ...tool('2', 'Bash', 'npm run test:integration > suite.log'),
    job('the integration suite'),
  )
  await site.clock.advance(3 * MINUTE)
  await release.reply(`${waitingOn('the integration suite')} ETA 10 minutes.`)
  const backfill = await start('backfill-orders', 'warehouse', 'Backfill the orders table.', 0.42)
  await backfill.emit(job('the backfill of 2024'))
  await backfill.reply('The backfill is started.')
  await site.clock.advance(13 * MINUTE)
  await release.emit(...tool('3', 'Bash', 'tail -3 suite.log'))
  await site.clock.advance(MINUTE)
  await release.reply(`${waitingOn('the integration suite')} ETA 12 minutes.`)
  await site.clock.advance(15 * MINUTE)
  await site.clock.advance(MINUTE)
  await release.emit(...tool('4', 'Bash', 'tail -3 suite.log'))
  await backfill.reply('[[BIDE_FINAL]]')
  await site.clock.advance(MINUTE)
  await release.reply(
    `So far **412 of 530** tests have passed:\n\n- \`checkout\` and \`search\` are green\n- \`billing\` is still running\n\n${waitingOn('the integration suite')}`,
  )

  const lint = await start('lint-cleanup', 'storefront', 'Fix the lint warnings.', 0.18)
  await lint.reply('Fixed.')
  await site.supervisor.dismiss({ session: lint.sessionId })
  const flaky = await start('flaky-login-test', 'storefront', 'Find out why the login test is flaky.', 0.96)
  await flaky.reply(
    'Fixed. The test raced the session cookie; it now waits for the redirect, and passed 200 runs in a row.',
  )
  const auth = await start('rotate-tokens', 'auth-service', 'Add refresh token rotation.', 2.31)
  const choices = [
    { label: 'Revoke the whole family', description: 'Safest. Signs the user out on every device.' },
    { label: 'Revoke only that token', description: 'Gentler, but a thief keeps the newer one.' },
    { label: 'Allow 10 seconds of grace', description: 'Forgives two tabs that refresh at once.' },
  ]
  const text =
    'Rotation is in, and the tests pass. What should happen when an **already used** refresh token comes back?'
  await auth.emit({
    type: 'request.opened',
    request: { id: 'q', kind: 'question', text, questions: [{ id: 'reuse', text, choices }] },
  })
  const images = await start('resize-images', 'media', 'Rebuild the thumbnails.', 0.27)
  await images.emit(job('the thumbnail rebuild'))
  await images.reply(`${waitingOn('the thumbnail rebuild')} ETA 45 minutes.`)
  const migrate = await start('split-addresses', 'shop-api', 'Move addresses into their own table.', 1.12)
  await migrate.emit({
    type: 'request.opened',
    request: { id: 'p', kind: 'permission', tool: 'Bash', text: 'npm run migrate -- --env staging' },
  })
  const docs = await start('api-reference', 'docs', 'Regenerate the API reference.', 0.33)
  await docs.reply('The reference is regenerated: 14 endpoints changed, and two that were removed now redirect.')
  const deploy = await start('canary-deploy', 'infra', 'Deploy the canary.', 0.58)
  await deploy.emit(job('the canary health checks'))
  await deploy.reply(`${waitingOn('the canary health checks')} ETA 5 minutes.`)
  await start('upgrade-router', 'storefront', 'Upgrade the router.', 0.71)
  await start('search-ranking', 'shop-api', 'Tune the ranking.', 3.05)
  return release.sessionId
}
