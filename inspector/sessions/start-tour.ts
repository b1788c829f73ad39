import { bide } from '../state/connection.js'
import { sessions } from '../state/sessions.js'

const STORIES = ['permission', 'runaway', 'nudges', 'probe', 'question', 'wait']

/** Starts one labelled session for each of the demo engine's stories. */
export async function startTour(): Promise<void> {
  const taken = new Set([...sessions.peek().values()].map(({ name }) => name))
  for (const prompt of STORIES) {
    let name = `demo-${prompt}`
    for (let copy = 2; taken.has(name); copy++) name = `demo-${prompt}-${copy}`
    await bide().create({ engine: 'demo', prompt, name, settings: { timeScale: 120, autoNudgeEnabled: true } })
  }
}
