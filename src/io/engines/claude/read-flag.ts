import type { EngineLaunch } from '../../../actors/contract/engine.js'

/** What follows the user's last use of a flag, as `--flag VALUE` or `--flag=VALUE`. */
export function readFlag({ command = [], args }: EngineLaunch, flag: string): string | undefined {
  const words = [...command, ...args]
  const index = words.findLastIndex((word) => word === flag || word.startsWith(`${flag}=`))
  if (index < 0) return undefined
  return words[index] === flag ? (words[index + 1] ?? '') : words[index]?.slice(flag.length + 1)
}
