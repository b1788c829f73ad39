import { choicesOfFirstRelease } from '../../actors/contract/choices.js'
import type { Choice, SessionView } from '../../actors/contract/views.js'

/** The commands whose name is not their action's. */
const COMMANDS: Partial<Record<Choice['action'], string>> = {
  answer: 'send',
  alwaysAllow: 'approve --always',
  keepWaiting: 'keep-waiting',
  checkIn: 'check-in',
  handBack: 'takeover --hand-back',
  remove: 'delete',
  stopCommand: 'kill',
  wake: 'wake --clear',
}

/** What can be done with one of a session's cards, or with none named, with the session and its inbox item. */
export function choicesOn(session: SessionView, card?: string): Choice[] {
  const cardOf = ({ params }: Choice): string | undefined =>
    session.cards.find(({ id }) => [params['card'], params['request'], params['id']].includes(id))?.id
  return (session.choices ?? choicesOfFirstRelease(session)).filter((choice) => cardOf(choice) === card)
}

export function commandOf({ action }: Choice): string {
  return COMMANDS[action] ?? action
}

/** What to type after `bide` to make a choice, for the session of this name or for one of its cards. */
export function commandLineOf(choice: Choice, name: string, card?: string): string {
  const line = `${commandOf(choice)} ${name}`
  const seen = choice.params['seen'] === undefined ? '' : ` --seen ${choice.params['seen']}`
  if (choice.action === 'handoff') return `${line} ${choice.params['engine'] ?? 'ENGINE'}`
  if (card === undefined) return `${line}${choice.needs === 'text' ? ' "…"' : ''}${seen}`
  if (choice.action === 'stopCommand') return `${commandOf(choice)} ${card}`
  return `${line} ${'request' in choice.params ? '--request ' : ''}${card}${seen}`
}
