import type { Redirect, SyntaxNode } from 'unbash'
import { isHarmlessVariable } from './is-harmless-variable.js'

const ASSIGNING_OPERATOR = /^([-+*/%&|^]|<<|>>)?=$/

function redirectMayWrite({ operator, target, descriptor }: Redirect): boolean {
  if (!target || descriptor?.type === 'FileDescriptorVariable') return true
  // Bash opens a network connection for these.
  if (operator === '<') return /^\/dev\/(tcp|udp)\//.test(target.value)
  if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text)) return false
  return target.value !== '/dev/null'
}

/** Whether a piece of shell syntax can itself write, or change what a later program's name means. */
export function syntaxMayWrite(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Redirect':
      return redirectMayWrite(node)
    case 'Function':
    case 'Coproc':
    case 'Select':
    case 'Transform':
    case 'Unknown':
      return true
    case 'CommandExpansion':
      // `${ list; }` runs in the shell itself.
      return node.text.startsWith('${')
    case 'For':
      return !isHarmlessVariable(node.name.value, 'shell')
    case 'ParameterExpansion': {
      const assigns = node.operation?.type === 'Default' && node.operation.operator.endsWith('=')
      return node.prefix === '!' || (assigns && !isHarmlessVariable(node.parameter, 'shell'))
    }
    case 'ArithmeticBinary':
      if (!ASSIGNING_OPERATOR.test(node.operator)) return false
      return node.left.type !== 'ArithmeticWord' || !isHarmlessVariable(node.left.value, 'shell')
    default:
      return false
  }
}
