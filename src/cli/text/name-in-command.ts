/** How to name a session in a command that the user may paste. A name that a shell would read is left out for the id. */
export function nameInCommand({ id, name, host }: { id: string; name: string; host?: string }): string {
  // In a fleet, another host may have a session of the same name.
  return host === undefined && /^\w[\w.-]{0,39}$/.test(name) ? name : id
}
