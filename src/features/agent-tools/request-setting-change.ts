import { BideError } from '../../actors/contract/bide-error.js'
import { parseSettings, settingsSchema } from '../../actors/contract/settings.js'
import type { Core } from '../../actors/extension.js'
import type { Caller, CallOf } from './tool-call.js'

/** Characters that show as nothing, or that reorder their neighbours. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

export async function requestSettingChange(
  core: Core,
  { sessionId }: Caller,
  { name, value, reason }: CallOf<'request_setting_change'>,
): Promise<string> {
  const names = Object.keys(settingsSchema.shape)
  if (!names.includes(name)) {
    throw new BideError('invalid_setting', `${name} is not a setting. The settings are ${names.join(', ')}.`)
  }
  parseSettings({ [name]: value })
  if (core.settings(sessionId).mutedCards.includes('approval')) {
    throw new BideError('refused', 'The user has muted approval cards, so none was raised. Ask in your reply instead.')
  }
  const change = `Set ${name} to ${spelledOut(JSON.stringify(value))} for all of Bide`
  const text = `${change}? The agent's reason: ${spelledOut(reason)}`
  const standing = core.context(sessionId)?.cards.find(({ id }) => id === 'approval')
  if (standing?.text !== text) {
    const card = { id: 'approval', kind: 'approval', text, change: { name, value } } as const
    await core.dispatch(sessionId, { type: 'card.raised', card })
  }
  const replaced = standing && standing.text !== text ? ' It replaces your earlier request.' : ''
  return `The user has been asked: "${change}?" Nothing changes unless they approve.${replaced}`
}

function spelledOut(text: string): string {
  return text.replace(HIDDEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}
