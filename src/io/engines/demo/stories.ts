/** What the demo agent can do. Its commands are real processes. */
export interface Agent {
  /** The text of the next message. */
  listen(): Promise<string>
  reply(text: string): void
  run(command: string): Promise<void>
  startJob(description: string, command: string): void
  askPermission(command: string): Promise<boolean>
}

const USUAL_JOB_SECONDS = 25

const keepAlive = (work: string): string =>
  `Waiting on the ${work} to finish — I'll continue once it completes. ETA 75 minutes.`

/** Answers every check-in with the keep-alive, until Bide says that the job has ended. */
async function waitFor(agent: Agent, work: string): Promise<void> {
  while (!/The background job .* (exited|was ended|is gone)/.test(await agent.listen())) agent.reply(keepAlive(work))
}

const STORIES: Record<string, (agent: Agent, seconds: number) => Promise<void>> = {
  async wait(agent, seconds) {
    agent.startJob('the build', `sleep ${seconds}`)
    agent.reply(keepAlive('build'))
    await waitFor(agent, 'build')
    agent.reply('The build is green.')
  },
  async probe(agent) {
    await agent.run('echo pushed')
    agent.reply('Pushed. Standing by for the deploy notification.')
    await agent.listen()
    agent.reply(keepAlive('deploy'))
    await agent.listen()
    await agent.run('echo deployed')
    agent.reply('The deploy went through.')
  },
  async question(agent) {
    agent.startJob('the test suite', 'sleep 600')
    agent.reply('The tests are running. Meanwhile: should the new table go in Postgres or in SQLite?')
    const answer = await agent.listen()
    agent.reply(`Noted: ${answer.split('\n')[0]?.slice(0, 80).replaceAll('?', '')}. The table is in place.`)
  },
  async nudges(agent) {
    agent.startJob('the migration', 'sleep 600')
    agent.reply('I started the migration.')
    while ((await agent.listen()).includes('Look at what you are waiting on')) agent.reply('No change.')
    agent.reply('I have left the migration as it is.')
  },
  async check(agent) {
    agent.reply('I fixed the greeting. All tests pass.')
    await agent.listen()
    agent.reply('The check was right: one test still failed. That is fixed now.')
  },
  async greeting(agent) {
    await agent.run('echo Helo > greeting.txt')
    agent.reply('I wrote the greeting. All tests pass.')
    await agent.listen()
    await agent.run('echo Hello > greeting.txt')
    agent.reply('The check was right, and the typo is fixed.')
  },
  async banner(agent) {
    await agent.run('cat greeting.txt greeting.txt > banner.txt')
    agent.reply('I made the banner from the greeting.')
  },
  async permission(agent) {
    const isAllowed = await agent.askPermission('echo "a pretend deploy to staging"')
    if (isAllowed) await agent.run('echo "a pretend deploy to staging"')
    agent.reply(isAllowed ? 'Deployed to staging.' : 'I did not deploy.')
  },
  async runaway(agent) {
    await agent.run('tail -f /dev/null')
    agent.reply('My `tail -f` has ended.')
    // Bide's notice of why it was stopped comes as the next turn.
    await agent.listen()
    agent.reply('My `tail -f` was stopped, so I read the last lines once instead. The log is clean.')
  },
}

/** A prompt has the words `story "NAME"`; or is that name, and for `wait` optionally the seconds that its build takes. */
export async function playStory(agent: Agent, prompt: string): Promise<void> {
  const [name = '', seconds] = (/\bstory "(\w+)"/.exec(prompt)?.[1] ?? prompt).trim().split(/\s+/)
  const story = Object.hasOwn(STORIES, name) ? STORIES[name] : undefined
  if (story) return story(agent, Number.parseInt(seconds ?? '', 10) || USUAL_JOB_SECONDS)
  agent.reply(
    `I am the scripted demo agent, with no model behind me. My stories are named ${Object.keys(STORIES).join(', ')}.`,
  )
}
