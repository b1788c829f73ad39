import type { SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { bide } from '../state/daemon-link.js'
import { Dialog } from '../widgets/elements.js'
import { type FieldReader, Form } from '../widgets/form.js'

const MINUTE_MS = 60_000
const USUAL_MINUTES = 30

/** Sets or removes a session's wake schedule. The daemon alone judges a cron line. */
export function ScheduleDialog({ session, onClose }: { session: SessionView; onClose: () => void }): VNode {
  const { schedule } = session
  const [isCron, setCron] = useState(!!schedule?.cron)
  const timeZone = schedule?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone
  const save = async (field: FieldReader): Promise<void> => {
    const when = isCron ? { cron: field('cron') ?? '', timeZone } : { everyMs: Number(field('minutes')) * MINUTE_MS }
    await bide().schedule({ session: session.id, ...(!field('remove') && { ...when, prompt: field('prompt') }) })
    onClose()
  }
  const buttons = (
    <>
      <button class="primary">Save</button>
      {schedule && (
        <button class="danger" name="remove" value="yes" formnovalidate>
          Remove the schedule
        </button>
      )}
    </>
  )
  return (
    <Dialog title={`Wake ${session.name} on a schedule`} onClose={onClose}>
      <Form submit={save} buttons={buttons}>
        <label>
          Repeat
          <select autofocus value={isCron ? 'cron' : 'every'} onChange={() => setCron(!isCron)}>
            <option value="every">At an interval</option>
            <option value="cron">By a cron line</option>
          </select>
        </label>
        {isCron ? (
          <label key="cron">
            Cron line, in {timeZone}
            <input type="text" name="cron" required placeholder="0 9 * * 1-5" defaultValue={schedule?.cron ?? ''} />
          </label>
        ) : (
          <label key="every">
            Minutes between wakes
            <input
              type="number"
              name="minutes"
              required
              min={0}
              step="any"
              defaultValue={schedule?.everyMs ? schedule.everyMs / MINUTE_MS : USUAL_MINUTES}
            />
          </label>
        )}
        <label class="wide">
          What it is told at each wake
          <textarea name="prompt" rows={3} placeholder="Optional" defaultValue={schedule?.prompt} />
        </label>
      </Form>
    </Dialog>
  )
}
