import type { SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { bide } from '../state/daemon-link.js'
import { Dialog } from '../widgets/elements.js'
import { type FieldReader, Form } from '../widgets/form.js'

type Permissions = SessionView['permissions']

const PERMISSIONS: Record<Permissions, string> = { ask: 'Ask me', deny: 'Deny', allow: 'Allow' }

/** The fields for a session's model and permissions, at its start or later. */
export function SteeringFields({ session }: { session?: SessionView }): VNode {
  return (
    <>
      <label>
        Model
        <input type="text" name="model" maxLength={200} placeholder={session ? 'Unchanged' : 'Its default'} />
      </label>
      <label>
        When it needs a permission
        <select name="permissions">
          {Object.entries(PERMISSIONS).map(([value, label]) => (
            <option key={value} value={value} selected={value === session?.permissions}>
              {label}
            </option>
          ))}
        </select>
      </label>
    </>
  )
}

export function steeringParams(field: FieldReader): { model?: string; permissions?: Permissions } {
  return { model: field('model'), permissions: field('permissions') as Permissions | undefined }
}

export function SteeringDialog({ session, onClose }: { session: SessionView; onClose: () => void }): VNode {
  const save = async (field: FieldReader): Promise<void> => {
    const { model, permissions } = steeringParams(field)
    const changed = permissions === session.permissions ? undefined : permissions
    if (model ?? changed) await bide().set({ session: session.id, model, permissions: changed })
    onClose()
  }
  return (
    <Dialog title={`Model and permissions of ${session.name}`} onClose={onClose}>
      <Form submit={save} buttons={<button class="primary">Save</button>}>
        <SteeringFields session={session} />
      </Form>
    </Dialog>
  )
}
