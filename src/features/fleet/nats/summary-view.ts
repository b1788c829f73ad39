import type { SessionView } from '../../../actors/contract/views.js'
import { cutEnd } from '../../../detect/cut-text.js'

/** These can hold a secret, and only the owner acts on them. */
const PRIVATE_SETTINGS = new Set(['notifyUrl', 'notifyCommand', 'secondOpinionUrl'])
/** Left free for the rest of a summary. */
const ENVELOPE_BYTES = 4096
/** Ever shorter texts and lists, until the view fits. */
const CUTS = [
  { chars: 16_000, items: 20 },
  { chars: 2000, items: 5 },
  { chars: 200, items: 1 },
]

export function withoutSecrets(view: SessionView): SessionView {
  const settings = Object.entries(view.settings).filter(([name]) => !PRIVATE_SETTINGS.has(name))
  return { ...view, settings: Object.fromEntries(settings) }
}

/** A session as it is stored in NATS: in one message, and with no secret. */
export function summaryView(whole: SessionView, maxBytes: number): { view: SessionView; isCut: boolean } {
  const fits = (text: string): boolean => Buffer.byteLength(text) + ENVELOPE_BYTES <= maxBytes
  const view = withoutSecrets(whole)
  let text = JSON.stringify(view)
  if (fits(text)) return { view, isCut: false }
  for (const { chars, items } of CUTS) {
    text = JSON.stringify(view, (key, value: unknown) => {
      if (typeof value === 'string') return key === 'id' ? value : cutEnd(value, chars)
      if (Array.isArray(value)) return value.slice(0, items)
      // A tool's input is the one part whose shape an agent chooses.
      return key === 'input' && JSON.stringify(value).length > chars ? null : value
    })
    if (fits(text)) break
  }
  return { view: JSON.parse(text), isCut: true }
}
