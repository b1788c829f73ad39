/** How to name a session in a command that the user may paste. A name that a shell would read is left out for the id. */
export function nameInCommand({ id, name }: { id: string; name: string }): string {
  return /^\w[\w.-]{0,39}$/.test(name) ? name : id
}
