import { signal } from '@preact/signals'

/** The dialog that is open over every page, if any. */
export const dialog = signal<'new' | 'keys' | null>(null)
