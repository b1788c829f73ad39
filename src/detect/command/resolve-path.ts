/** The absolute path with no `.`, `..` or doubled slash; undefined for a relative path from an unknown folder. */
export function resolvePath(cwd: string | undefined, path: string): string | undefined {
  const absolute = (text: string): string => text.replaceAll('\\', '/').replace(/^([a-z]):(?=\/|$)/i, '/$1')
  const target = absolute(path)
  if (!target.startsWith('/') && cwd === undefined) return undefined
  const whole = target.startsWith('/') ? target : `${absolute(cwd ?? '')}/${target}`
  if (!whole.startsWith('/')) return undefined
  const segments: string[] = []
  for (const segment of whole.split('/')) {
    if (segment === '..') segments.pop()
    else if (segment !== '' && segment !== '.') segments.push(segment)
  }
  return `/${segments.join('/')}`
}
