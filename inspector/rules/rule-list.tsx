import type { VNode } from 'preact'
import { whatRuleAllows } from '../../src/detect/allow-rule.js'
import { spellOut } from '../../src/detect/unseen-characters.js'
import { bide } from '../state/daemon-link.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { Time } from '../widgets/time.js'

/** The rules that apply to a session, or with none all of this host's. */
export function RuleList({ session }: { session: string | undefined }): VNode | null {
  const { value: rules, reload } = useLoaded(() => bide().rules({ session }), [session])
  if (!rules?.length) return null
  return (
    <section class="setting-group">
      <h2>Always allowed</h2>
      {rules.map((rule) => (
        <div key={rule.id} class="setting">
          <div class="grow">
            <p class="plain">
              {whatRuleAllows({ ...rule, text: '' })}
              <code>{spellOut(rule.text)}</code>
            </p>
            <p class="faint">
              In {rule.scope === 'session' ? `the session ${rule.sessionName}` : rule.within} · rule {rule.id} · made{' '}
              <Time at={rule.createdAt} as="ago" />
            </p>
          </div>
          <Action
            tone="danger"
            label={`Revoke ${whatRuleAllows(rule)}`}
            run={() => bide().revokeRule({ rule: rule.id, session }).finally(reload)}
          >
            Revoke
          </Action>
        </div>
      ))}
    </section>
  )
}
