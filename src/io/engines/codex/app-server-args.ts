const SETTING_OF = new Map([
  ['-s', 'sandbox_mode'],
  ['--sandbox', 'sandbox_mode'],
  ['-a', 'approval_policy'],
  ['--ask-for-approval', 'approval_policy'],
  ['-m', 'model'],
  ['--model', 'model'],
])

/**
 * The user's arguments as `codex app-server` takes them. It has none of the terminal UI's flags, and ignores them in
 * silence if they come before it. So the common ones become settings, and it refuses any other aloud.
 */
export function appServerArgs(args: string[]): string[] {
  const rest = [...args]
  const result: string[] = []
  const set = (name: string, value: string): number => result.push('-c', `${name}=${JSON.stringify(value)}`)
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [flag = '', attached] = arg.split(/=(.*)/s)
    const setting = SETTING_OF.get(flag)
    const value = setting && (attached ?? rest.shift())
    if (setting && value) set(setting, value)
    else if (arg === '--dangerously-bypass-approvals-and-sandbox') {
      set('sandbox_mode', 'danger-full-access')
      set('approval_policy', 'never')
    } else result.push(arg)
  }
  return result
}
