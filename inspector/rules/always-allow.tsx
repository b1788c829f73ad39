import type { Choice, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { whatRuleAllows } from '../../src/detect/allow-rule.js'
import { bide } from '../state/daemon-link.js'
import { messageOf, note } from '../state/toast.js'
import { Action } from '../widgets/action-button.js'
import { Dialog, Verbatim } from '../widgets/elements.js'

/** One button for all the `choices` that make a rule. Its dialog shows the rule, and goes when the request does. */
export function AlwaysAllow({ session, choices }: { session: SessionView; choices: Choice[] }): VNode {
  const [opened, setOpened] = useState<Choice['params'] | null>(null)
  const [problem, setProblem] = useState('')
  const asked = session.requests[0]?.asksFor
  const submit = async (form: HTMLFormElement): Promise<void> => {
    const { scope, prefix } = Object.fromEntries(new FormData(form))
    const widened = String(prefix ?? '').trim()
    const given = { ...choices[Number(scope)]?.params, session: session.id, prefix: widened || undefined }
    const rule = await bide().alwaysAllow(given)
    note(`Always allowed: ${whatRuleAllows(rule)}. Settings lists the rules.`)
  }
  const open = (): void => {
    setProblem('')
    setOpened(choices[0]?.params ?? null)
  }
  return (
    <>
      <Action answers run={open}>
        Always allow…
      </Action>
      {asked && opened && opened.seen === choices[0]?.params.seen && (
        <Dialog title="Always allow" onClose={() => setOpened(null)}>
          <form
            class="form"
            onSubmit={(event) => {
              event.preventDefault()
              submit(event.currentTarget).catch((error: unknown) => setProblem(messageOf(error)))
            }}
          >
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
            {problem && (
              <p class="problem wide" role="alert">
                {problem}
              </p>
            )}
            <div class="actions wide">
              <button class="primary">Approve and make the rule</button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  )
}
