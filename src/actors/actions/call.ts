import type { Results } from '../contract/api.js'
import { BideError, closedError, messageOf } from '../contract/bide-error.js'
import { type Action, params } from '../contract/params.js'
import type { Core, Handlers } from '../extension.js'

/** Checks an action's argument against its schema, and throws an error that names what is wrong with it. */
export function checkParams(name: Action, given: unknown): unknown {
  const result = params[name].safeParse(given ?? {})
  if (result.success) return result.data
  const [issue] = result.error.issues
  const where = issue?.path.length ? `The ${issue.path.join('.')} of ${name}` : `The argument of ${name}`
  const isTooLarge = issue?.code === 'too_big' && issue.origin === 'string'
  throw new BideError(
    isTooLarge ? 'too_large' : 'invalid_argument',
    `${where} is wrong: ${issue?.message.slice(0, 300)}.`,
  )
}

/** The one door to the actions: the argument is checked, and every error that comes out has a code. */
export function createCall(handlers: Partial<Handlers>, isClosed: () => boolean): Core['call'] {
  return async <Name extends Action>(name: Name, given: unknown): Promise<Results[Name]> => {
    if (isClosed()) throw closedError()
    const handle = handlers[name] as ((checked: unknown) => Results[Name] | Promise<Results[Name]>) | undefined
    if (!handle) throw new BideError('unsupported', `This supervisor was set up without ${name}.`)
    try {
      return await handle(checkParams(name, given))
    } catch (cause) {
      throw cause instanceof BideError
        ? cause
        : new BideError('internal', `${name} failed: ${messageOf(cause)}`, { cause })
    }
  }
}
