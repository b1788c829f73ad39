import type { VNode } from 'preact'
import { Dialog } from '../widgets/elements.js'

const KEYS: Record<string, [keys: string, does: string][]> = {
  Anywhere: [
    ['I', 'Inbox'],
    ['X', 'Inspector'],
    ['M', 'Report'],
    ['U', 'Audit'],
    ['P', 'Phone'],
    [',', 'Settings'],
    ['N', 'New session'],
    ['/ F', 'Filter sessions, search them'],
    ['T', 'Theme'],
    ['Esc', 'Leave a field'],
  ],
  'Inbox and session': [
    ['J K', 'Next, previous'],
    ['O', 'Open the session'],
    ['R', 'Reply'],
    ['1 … 9', 'Pick a choice'],
    ['⇧A ⇧D', 'Approve or answer, deny'],
    ['W C', 'Keep waiting, check in'],
    ['Z E', 'Snooze, dismiss'],
  ],
  Inspector: [
    ['[ ]', 'Step back, forward'],
    ['L', 'Back to live'],
    ['+ - 0', 'Zoom in, out, fit'],
  ],
}

export function KeyHelp({ onClose }: { onClose: () => void }): VNode {
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <div class="key-help">
        {Object.entries(KEYS).map(([place, keys]) => (
          <section key={place}>
            <h3>{place}</h3>
            <dl>
              {keys.map(([names, does]) => (
                <div key={names}>
                  <dt>{names.split(' ').map((name) => (name === '…' ? name : <kbd key={name}>{name}</kbd>))}</dt>
                  <dd>{does}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  )
}
