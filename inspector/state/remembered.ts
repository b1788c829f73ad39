/** This browser's own storage. Where it is blocked or full, the page works on and only forgets. */
export const remembered = {
  get(name: string): string | null {
    try {
      return localStorage.getItem(`bide.${name}`)
    } catch {
      return null
    }
  },
  names(): string[] {
    try {
      return Object.keys(localStorage).flatMap((name) => /^bide\.(.*)/.exec(name)?.[1] ?? [])
    } catch {
      return []
    }
  },
  set(name: string, value: string | null): void {
    try {
      if (value === null) localStorage.removeItem(`bide.${name}`)
      else localStorage.setItem(`bide.${name}`, value)
    } catch {
      // Nothing that is kept here is needed for this visit.
    }
  },
}
