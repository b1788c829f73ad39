import type { Choice, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { whatRuleAllows } from '../../src/detect/allow-rule.js'
import { bide } from '../state/daemon-link.js'
import { note } from '../state/toast.js'
import { Action } from '../widgets/action-button.js'
import { Dialog, Verbatim } from '../widgets/elements.js'
import { type FieldReader, Form } from '../widgets/form.js'

/** One button for all the `choices` that make a rule. Its dialog shows the rule, and goes when the request does. */
export function AlwaysAllow({ session, choices }: { session: SessionView; choices: Choice[] }): VNode {
  const [opened, setOpened] = useState<Choice['params'] | null>(null)
  const asked = session.requests[0]?.asksFor
  const submit = async (field: FieldReader): Promise<void> => {
    const given = { ...choices[Number(field('scope'))]?.params, session: session.id, prefix: field('prefix') }
    const rule = await bide().alwaysAllow(given)
    note(`Always allowed: ${whatRuleAllows(rule)}. Settings lists the rules.`)
  }
  return (
    <>
      <Action answers run={() => setOpened(choices[0]?.params ?? null)}>
        Always allow…
      </Action>
      {asked && opened && opened.seen === choices[0]?.params.seen && (
        <Dialog title="Always allow" onClose={() => setOpened(null)}>
          <Form submit={submit} buttons={<button class="primary">Approve and make the rule</button>}>
            <div class="wide">
              <p>{'tool' in asked ? 'Every use of this tool, whatever its input:' : 'Exactly this command:'}</p>
              <Verbatim text={'tool' in asked ? asked.tool : asked.command} />
            </div>
            {'command' in asked && (
              <label class="wide">
                Or every plain command that starts with these words
                <input type="text" name="prefix" autocomplete="off" spellcheck={false} />
              </label>
            )}
            <label class="wide">
              Where
              <select name="scope">
                {choices.map(({ params }, at) => (
                  <option key={at} value={at}>
                    In this {params.scope}
                  </option>
                ))}
              </select>
            </label>
          </Form>
        </Dialog>
      )}
    </>
  )
}
