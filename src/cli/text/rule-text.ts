import { type AllowRule, whatRuleAllows } from '../../detect/allow-rule.js'
import { spellOut } from '../../detect/unseen-characters.js'

/** Follows the word "allowed". It is one line, and leaves out no character. */
export function describeRule(rule: AllowRule): string {
  const where = rule.scope === 'session' ? `session ${rule.sessionName ?? rule.within}` : rule.within
  return spellOut(`in ${where}: ${whatRuleAllows(rule)}`).replaceAll('\n', '\\n')
}
