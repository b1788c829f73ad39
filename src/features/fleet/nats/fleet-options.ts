/** How a daemon joins a fleet. It is kept in the data folder for a restart, so its paths are absolute. */
export interface FleetOptions {
  /** One URL, or those of a cluster with commas between. It may hold a secret. */
  url: string
  host: string
  /** Queued work is claimed only while fewer sessions than this are at work. */
  room: number
  credsFile?: string
  caFile?: string
  certFile?: string
  keyFile?: string
}

/** The word for no host in particular, which is why none may have it as its name. */
export const ANY_HOST = 'any'

/** A name is one token of a NATS subject. */
export const HOST_NAME = /^[A-Za-z0-9][\w-]{0,62}$/
