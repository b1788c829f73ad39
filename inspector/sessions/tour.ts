import { computed } from '@preact/signals'
import { bide } from '../state/daemon-link.js'
import { sessions } from '../state/live-sessions.js'

const STORIES = ['permission', 'runaway', 'nudges', 'probe', 'question', 'wait']

export const TOUR_SPEED = 120

export const tourSessions = computed(() => [...sessions.value.values()].filter(({ engine }) => engine === 'demo'))

/** Starts one labelled session for each of the demo engine's stories. */
export async function startTour(): Promise<void> {
  const taken = new Set([...sessions.peek().values()].map(({ name }) => name))
  for (const prompt of STORIES) {
    let name = `demo-${prompt}`
    for (let copy = 2; taken.has(name); copy++) name = `demo-${prompt}-${copy}`
    await bide().create({ engine: 'demo', prompt, name, settings: { timeScale: TOUR_SPEED, autoNudgeEnabled: true } })
  }
}

/** Stops and deletes the demo's sessions, whose commands are real processes. */
export async function endTour(): Promise<void> {
  const end = async (session: string): Promise<void> => {
    await bide().stop({ session })
    await bide().remove({ session })
  }
  await Promise.all(tourSessions.peek().map(({ id }) => end(id)))
}
