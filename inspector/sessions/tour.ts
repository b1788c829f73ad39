import { computed } from '@preact/signals'
import { BideError } from 'bide/client'
import { nanoid } from 'nanoid'
import { bide } from '../state/daemon-link.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf } from '../state/route.js'

/** The demo engine's stories, each with its task and what it shows. */
const STORIES = {
  permission: ['Deploy to staging.', 'a permission: the agent cannot go on until you approve or deny it'],
  runaway: ['Check the log for errors.', 'a command that never ends: Bide raises a card, from which you can stop it'],
  nudges: ['Run the migration.', 'a job that stays silent: Bide checks in three times before it calls you'],
  probe: ['Push, and see the deploy through.', 'an unclear reply: Bide asks the agent, not you, whether it is waiting'],
  check: ['Fix the greeting.', 'a check: the agent says that all tests pass, and Bide finds out and sends it back'],
  question: ['Add a table for the orders.', 'a question: it reaches you at once, although a job is running'],
  wait: ['Build the project.', 'a quiet wait: nobody is called while the build runs, and its end wakes the agent'],
}

const SECOND_TIME =
  'cd "${TMPDIR:-/tmp}" && rm MARK 2>/dev/null || { touch MARK; echo "1 test fails: the greeting"; false; }'

export const TOUR_SPEED = 120

export const tourSessions = computed(() => [...sessions.value.values()].filter(({ engine }) => engine === 'demo'))

/** The ids of the sessions that this page has made for the tour, of which its list may not have heard yet. */
let made: Promise<string[]> = Promise.resolve([])

/** Starts one labelled session for each story. */
export async function startTour(): Promise<void> {
  const taken = new Set([...sessions.peek().values()].map(({ name }) => name))
  const settings = { timeScale: TOUR_SPEED, autoNudgeEnabled: true }
  const starts = Object.entries(STORIES).map(async ([story, [task, shows]]) => {
    let name = `demo-${story}`
    for (let copy = 2; taken.has(name); copy++) name = `demo-${story}-${copy}`
    const prompt = `${task}\n\nThe demo story "${story}" shows ${shows}.`
    // The tour writes no file in the user's folder, so this check passes at its second run.
    const check = story === 'check' ? { check: SECOND_TIME.replaceAll('MARK', `bide-${nanoid()}`) } : {}
    return (await bide().create({ engine: 'demo', prompt, name, settings, ...check })).id
  })
  made = Promise.allSettled(starts).then((all) => all.flatMap((one) => (one.status === 'fulfilled' ? one.value : [])))
  await Promise.all(starts)
}

/** Stops the demo's sessions, whose commands are real processes, and erases all trace of them. */
export async function endTour(): Promise<void> {
  const ids = new Set([...(await made), ...tourSessions.peek().map(({ id }) => id)])
  const end = async (session: string): Promise<void> => {
    try {
      await bide().stop({ session })
      await bide().remove({ session, leaveNothing: true })
    } catch (error) {
      if (!(error instanceof BideError && error.code === 'unknown_session')) throw error
    }
  }
  await Promise.all([...ids].map(end))
  location.hash = hrefOf('inbox')
}
